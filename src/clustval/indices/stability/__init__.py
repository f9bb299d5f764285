"""Indices that cluster the data again, and see whether the clusters come back."""
