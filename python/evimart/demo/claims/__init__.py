"""Simulated claims for the built-in designs, with a known truth. docs/demo.md describes them."""
