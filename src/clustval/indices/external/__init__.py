"""Indices that compare two labelings."""
