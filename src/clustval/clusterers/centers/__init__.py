"""Clusterers that represent a cluster by a centre or an exemplar."""
