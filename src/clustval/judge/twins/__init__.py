"""A test of "no clusters" that is fitted to the data at hand."""
