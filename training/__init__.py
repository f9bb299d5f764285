"""Trains the judge behind `choose`. Run `python -m training --help`."""
