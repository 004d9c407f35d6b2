models:
  - name: responders_score_groups
    config: { alias: score_groups }
    description: >-
      The effect and the balance among test patients at each end of a score. One row per method and group.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, score_group)" }
          name: unique_responders_score_groups
    columns:
      - name: method
        data_type: varchar
        description: benefit, orthogonal, individual, msm or msm_likelihood.
      - name: method_label
        data_type: varchar
        description: The method in words.
      - name: side
        data_type: varchar
        description: top, bottom or all.
      - name: percent
        data_type: integer
        description: >-
          The share of test patients asked for: 20, 50 or 100.
      - name: score_group
        data_type: varchar
        description: The group in words, such as Top 20%.
      - name: cutoff
        data_type: double
        description: The last score inside the group. Tied patients stay together.
      - name: patients
        data_type: bigint
        description: Patients in the group.
      - name: share
        data_type: double
        description: Their share of the test set.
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
      - name: hazard_ratio
        data_type: double
        description: The weighted hazard ratio of the outcome event, if the study has a time.
      - name: hazard_ratio_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: hazard_ratio_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: largest_difference
        data_type: double
        description: The largest standardised difference between the arms, after weighting.
      - name: least_balanced
        data_type: varchar
        description: The covariate that has it.
      - name: is_balanced
        data_type: boolean
        description: False if a difference is significantly beyond 0.1, by Bonferroni.
      - name: measure
        data_type: varchar
        description: >-
          The scale of the score and its effects: summary.measure, but always difference for
          benefit.
