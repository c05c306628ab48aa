"""Plots of signals, indicators and scores. Each returns a Matplotlib figure."""
