"""A module for each subject. Its `rows()` yields `Row`s, and its docstring is its heading."""
