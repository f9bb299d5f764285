"""The passes that run on a GPU."""
