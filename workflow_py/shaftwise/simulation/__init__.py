"""Simulated recordings of gearboxes."""
