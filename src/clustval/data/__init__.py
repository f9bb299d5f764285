"""Validated points, metrics and partitions."""
