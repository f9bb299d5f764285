"""Scoring candidates and choosing between them."""
