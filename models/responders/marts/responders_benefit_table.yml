models:
  - name: responders_benefit_table
    config: { alias: benefit_table }
    description: >-
      The predictions of the benefit score. One row per total of risk points and of effect points, on
      a grid that spans at least 98% of the patients. A combination that no patient
      is near has no row.
    data_tests:
      - unique:
          arguments: { column_name: "row(risk_points, effect_points)" }
          name: unique_responders_benefit_table
    columns:
      - name: risk_points
        data_type: double
        description: >-
          The total of the risk score. More means a worse outcome.
      - name: effect_points
        data_type: double
        description: >-
          The total of the effect score. More favours the treatment.
      - name: predicted_comparator
        data_type: double
        description: >-
          The predicted risk of failure on the comparator, or the predicted mean of a numeric
          outcome.
      - name: predicted_treated
        data_type: double
        description: >-
          The same on the treatment.
      - name: gain
        data_type: double
        description: >-
          How much better the outcome is on the treatment than on the comparator.
      - name: number_needed_to_treat
        data_type: double
        description: >-
          1 / gain, for a binary outcome. Negative is the number needed to harm.
