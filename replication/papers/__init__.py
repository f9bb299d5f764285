"""A module for each paper, whose `EXPERIMENTS` each take the data folder and return plain data."""
