"""Clusterers that follow the density of the rows."""
