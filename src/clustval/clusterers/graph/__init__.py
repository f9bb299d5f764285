"""Clusterers that cut or merge a neighbour graph or a spanning tree."""
