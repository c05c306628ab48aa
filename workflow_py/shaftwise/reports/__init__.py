"""Plots, report pages and their rendering."""
