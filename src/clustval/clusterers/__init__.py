"""The clusterers, a module for each algorithm, and the registry that lists them."""
