"""Reruns of the papers' experiments."""
