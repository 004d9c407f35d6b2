"""Small-cell suppression: what the report may show of a study."""
