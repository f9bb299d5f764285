"""Trains the judge behind `choose`, on generated data alone. Run `python -m training --help`."""
