"""Centres, scatter and the distances to centres."""
