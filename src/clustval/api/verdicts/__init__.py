"""The steps of `choose`: the search, and a verdict of natural groups or of segments."""
