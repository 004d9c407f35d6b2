"""The form that writes a study file."""
