"""Mixture models of plain arrays, and the expectation-maximisation that fits them all."""
