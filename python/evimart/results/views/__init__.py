"""Query results as text, tables and figures, for the dashboard and the report."""
