"""DISCO, the silhouette of density-connectivity, which also scores noise."""
