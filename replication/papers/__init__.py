"""A module for each paper.

Its docstring's first line is its heading, and `tables(folder)` yields `harness.Table`s.
"""
