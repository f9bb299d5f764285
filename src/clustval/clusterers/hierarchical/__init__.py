"""Hierarchies, agglomerative and divisive."""
