"""Fitting scores on the training rows, and validating them on the test rows."""
