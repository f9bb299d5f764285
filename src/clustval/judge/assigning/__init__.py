"""Applying a verdict to new rows, and telling whether it still holds for them."""
