"""Studies of indices on labelled data: the runs, their measures and the regression models."""
