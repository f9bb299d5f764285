"""Indices for clusters of unequal size, density or shape."""
