"""The costly quantities that indices and clusterers share: lazy, cached and blocked."""
