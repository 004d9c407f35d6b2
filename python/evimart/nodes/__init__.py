"""What the dbt Python models share: the run's request, settings tables and provenance."""
