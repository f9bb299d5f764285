"""Validated points, partitions and settings, and the errors."""
