"""Sums over memberships."""
