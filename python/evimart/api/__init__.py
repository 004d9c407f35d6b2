"""The public functions, which `evimart` exports and the command line calls."""
