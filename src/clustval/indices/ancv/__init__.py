"""ANCV and its augmented pairs."""
