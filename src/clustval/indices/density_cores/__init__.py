"""Indices of density cores, and the natural neighbours behind them."""
