models:
  - name: responders_risk_quarters
    config: { alias: risk_quarters }
    description: >-
      The effect in each quarter of all patients by cross-fitted baseline risk. One row per quarter.
    data_tests:
      - unique:
          arguments: { column_name: "quarter" }
          name: unique_responders_risk_quarters
    columns:
      - name: quarter
        data_type: integer
        description: >-
          From 1, the best prognosis. Ties can leave fewer than four.
      - name: patients
        data_type: bigint
        description: >-
          Patients in the quarter.
      - name: treated_patients
        data_type: bigint
        description: >-
          Those on the treatment.
      - name: comparator_patients
        data_type: bigint
        description: >-
          Those on the comparator.
      - name: treated_known_outcomes
        data_type: bigint
        description: The treated whose outcome is neither missing nor censored.
      - name: comparator_known_outcomes
        data_type: bigint
        description: The same on the comparator.
      - name: treated_failures
        data_type: bigint
        description: The treated whose outcome is a failure, unweighted. Null for a numeric outcome.
      - name: comparator_failures
        data_type: bigint
        description: The same on the comparator.
      - name: mean_predicted
        data_type: double
        description: >-
          The mean predicted risk of failure on the comparator, or the mean predicted outcome if
          numeric.
      - name: comparator_outcome
        data_type: double
        description: >-
          That risk or mean as the study's estimator gives it.
      - name: treated_outcome
        data_type: double
        description: >-
          The same on the treatment.
      - name: gain
        data_type: double
        description: >-
          How much better the outcome is on the treatment.
      - name: gain_low
        data_type: double
        description: >-
          The lower end of its 95% confidence interval.
      - name: gain_high
        data_type: double
        description: >-
          The upper end of its 95% confidence interval.
      - name: ratio
        data_type: double
        description: >-
          treated_outcome / comparator_outcome. Null for a numeric outcome unless the effect is a
          ratio.
      - name: ratio_low
        data_type: double
        description: >-
          The lower end of its 95% confidence interval.
      - name: ratio_high
        data_type: double
        description: >-
          The upper end of its 95% confidence interval.
      - name: number_needed_to_treat
        data_type: double
        description: >-
          1 / gain, for a binary outcome. Negative is the number needed to harm.
