"""The candidate clusterings."""
