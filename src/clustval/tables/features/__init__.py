"""From typed columns to a matrix of numbers with no gaps."""
