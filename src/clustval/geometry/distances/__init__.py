"""Distances between rows, and from rows to centres, in any metric."""
