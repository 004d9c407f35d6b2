"""A study or a search as a document that is safe to share."""
