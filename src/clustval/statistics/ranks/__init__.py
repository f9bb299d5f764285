"""The order of the distances of all pairs."""
