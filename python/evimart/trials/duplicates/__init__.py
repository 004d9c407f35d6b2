"""Deduplication: finding the records that cite one article. A near match stays two articles."""
