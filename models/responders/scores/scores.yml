models:
  - name: int_study__scores
    description: >-
      One row per method, with the score that it fitted to the training set.
    data_tests:
      - unique:
          arguments: { column_name: "method" }
          name: unique_int_study__scores
    columns:
      - name: terms
        description: >-
          The score's terms, as in the published score_terms.
      - name: definition
        description: >-
          In the first row, all the scores as JSON, from which later models restore them.
  - name: int_study__patient_scores
    description: >-
      One row per method and patient, with the score's value.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, patient_index)" }
          name: unique_int_study__patient_scores
  - name: int_study__score_groups
    description: >-
      One row per group of test patients that a score defines, with the effect in it.
    data_tests:
      - unique:
          arguments: { column_name: "position" }
          name: unique_int_study__score_groups
    columns:
      - name: kind
        description: >-
          group (the extreme 20% and 50%, and all), percentile or quintile.
  - name: int_study__score_curves
    description: >-
      The weighted Kaplan-Meier curves of each score's groups. One row per method, group, arm and
      time.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, score_group, treated, time)" }
          name: unique_int_study__score_curves
  - name: int_study__validation
    description: >-
      One row per method, with its score's tests and its verdict.
    data_tests:
      - unique:
          arguments: { column_name: "method" }
          name: unique_int_study__validation
  - name: int_study__risk_quarters
    description: >-
      One row per quarter of baseline risk, with the absolute and the relative effect in it.
    data_tests:
      - unique:
          arguments: { column_name: "quarter" }
          name: unique_int_study__risk_quarters
