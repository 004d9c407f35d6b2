models:
  - name: run_request
    description: One row with the vars of the run. Python models read their inputs from it.
    columns:
      - name: request
        description: The vars as a JSON object.
      - name: is_cohort_restored
        description: Whether the cached cohort stands in for the claims models in this run.
