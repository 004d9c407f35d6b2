models:
  - name: responders_negative_controls
    config: { alias: negative_controls }
    description: >-
      Weighted effects on outcomes that the treatment should not change. One row per outcome.
    columns:
      - name: outcome
        data_type: varchar
        description: The negative control.
        data_tests: [unique, not_null]
      - name: measure
        data_type: varchar
        description: >-
          hazard_ratio for an outcome from claims; in a patient table, odds_ratio for a flag, else
          difference.
      - name: estimate
        data_type: double
        description: >-
          The effect, treated against comparator, on its natural scale. Null where it can't be
          estimated.
      - name: std_error
        data_type: double
        description: Its standard error, on the log scale for any ratio.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% confidence interval.
      - name: ci_high
        data_type: double
        description: The upper end of the 95% confidence interval.
      - name: p_value
        data_type: double
        description: >-
          Two-sided, against no effect. From a score test if an arm has fewer than 10 events of a
          hazard ratio.
      - name: treated_mean
        data_type: double
        description: The mean outcome, or probability of success, on the treatment.
      - name: comparator_mean
        data_type: double
        description: The same on the comparator.
