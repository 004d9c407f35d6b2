"""Nuisance predictions and weights that adjust for confounding, missingness and censoring."""
