"""A study's whole protocol: every outcome, under every analysis, in every subgroup."""
