"""Indices on a grid over the data."""
