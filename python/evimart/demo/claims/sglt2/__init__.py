"""Simulated claims for the sglt2 design."""
