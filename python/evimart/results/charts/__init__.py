"""Altair charts. Each draws the frame that it is given, and computes nothing."""
