"""The indices, a module for each family, and the registry that lists them."""
