"""Cluster validity."""
