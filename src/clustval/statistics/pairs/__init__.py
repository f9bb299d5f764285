"""Sums and extremes of the distances of all pairs."""
