"""Which clusters are real, which to merge and which hide more; and whether there are any."""
