"""Compiled loops over plain arrays. Each does one block of work and starts no threads."""
