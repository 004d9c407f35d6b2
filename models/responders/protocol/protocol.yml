models:
  - name: int_study__claims_outcomes
    description: >
      One row with every outcome's events and every risk window of a cohort from claims, as lists.
      A placeholder for a patient table.
  - name: int_study__estimates
    description: >
      One row per analysis, subgroup, outcome and measure. The diagnostics of an analysis in a
      subgroup repeat on each of its rows.
