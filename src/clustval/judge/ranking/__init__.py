"""Setting whole clusterings against each other."""
