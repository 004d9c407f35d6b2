"""Searching PubMed through NCBI's E-utilities, and applying its update files."""
