"""The rows of the published tables. Their columns are defined in models/responders/marts."""
