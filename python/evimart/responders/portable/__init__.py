"""Fitted scores as data, without patient rows, and their application to new patients."""
