models:
  - name: responders_calibration
    config: { alias: calibration }
    description: >-
      Predicted against observed effects in fifths of the test set by score. One row per method and
      group.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, score_group)" }
          name: unique_responders_calibration
    columns:
      - name: method
        data_type: varchar
        description: benefit, orthogonal, individual, msm or msm_likelihood.
      - name: method_label
        data_type: varchar
        description: The method in words.
      - name: score_group
        data_type: integer
        description: From 1, the lowest scores. Ties can leave fewer than five groups.
      - name: patients
        data_type: bigint
        description: Patients in the group.
      - name: lowest_score
        data_type: double
        description: The lowest score in the group.
      - name: highest_score
        data_type: double
        description: The highest.
      - name: mean_score
        data_type: double
        description: The mean.
      - name: predicted
        data_type: double
        description: The effect that the score predicts, on the scale of estimate.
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
      - name: measure
        data_type: varchar
        description: >-
          The scale of the score and its effects: summary.measure, but always difference for
          benefit.
      - name: predicted_comparator
        data_type: double
        description: >-
          For benefit, the group's mean of patient_scores.predicted_comparator.
      - name: predicted_treated
        data_type: double
        description: >-
          The same on the treatment.
