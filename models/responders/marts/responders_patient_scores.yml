models:
  - name: responders_patient_scores
    config: { alias: patient_scores }
    description: Each patient's scores. One row per patient and method.
    data_tests:
      - unique:
          arguments: { column_name: "row(patient_id, method)" }
          name: unique_responders_patient_scores
    columns:
      - name: patient_id
        data_type: varchar
        description: As in cohort.
      - name: split
        data_type: varchar
        description: train or test.
      - name: method
        data_type: varchar
        description: benefit, orthogonal, individual, msm or msm_likelihood.
      - name: score
        data_type: double
        description: >-
          Higher means more benefit on the scale of score_tests.measure. For benefit it is the
          predicted absolute gain. For another method it is 0 if the method selects nothing.
      - name: risk_points
        data_type: double
        description: >-
          The total of the risk score. This and the next three are null for other methods than
          benefit.
      - name: effect_points
        data_type: double
        description: >-
          The total of the effect score.
      - name: predicted_comparator
        data_type: double
        description: >-
          The predicted risk of failure on the comparator, or the predicted mean of a numeric
          outcome.
      - name: predicted_treated
        data_type: double
        description: >-
          The same on the treatment.
