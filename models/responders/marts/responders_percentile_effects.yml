models:
  - name: responders_percentile_effects
    config: { alias: percentile_effects }
    description: >-
      The effect among the top and bottom test patients by each score, and by each of its terms alone.
      One row per method, term, side and percent.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, term, side, percent)" }
          name: unique_responders_percentile_effects
    columns:
      - name: method
        data_type: varchar
        description: benefit, orthogonal, individual, msm or msm_likelihood.
      - name: method_label
        data_type: varchar
        description: The method in words.
      - name: term
        data_type: varchar
        description: The label of a term taken alone. Null for the whole score.
      - name: side
        data_type: varchar
        description: top, where most benefit is expected, or bottom.
      - name: percent
        data_type: integer
        description: >-
          The share asked for, 1 to 100. A term has every fifth, and each distinct group once.
      - name: cutoff
        data_type: double
        description: The last value inside the group. Tied patients stay together.
      - name: patients
        data_type: bigint
        description: Patients in the group.
      - name: share
        data_type: double
        description: Their share of the test set, which ties can make larger than percent.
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
        description: Two-sided, against no effect.
      - name: treated_mean
        data_type: double
        description: The mean outcome, or probability of success, on the treatment.
      - name: comparator_mean
        data_type: double
        description: The same on the comparator.
      - name: favours
        data_type: varchar
        description: treated or comparator where the interval excludes no effect, else neither.
      - name: measure
        data_type: varchar
        description: >-
          The scale of the score and its effects: summary.measure, but always difference for
          benefit.
