"""ibis queries on the published tables, shared by the API, the dashboard and the report."""
