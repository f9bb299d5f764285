"""Plots, text and the HTML page, drawn from plain records."""
