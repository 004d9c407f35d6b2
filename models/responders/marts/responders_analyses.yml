models:
  - name: responders_analyses
    config: { alias: analyses }
    description: The settings and diagnostics of each analysis. One row per analysis and subgroup.
    columns:
      - name: position
        data_type: integer
        description: The order of the rows.
        data_tests: [unique, not_null]
      - name: analysis
        data_type: varchar
        description: primary, or the name of an entry of the study key analyses.
      - name: subgroup
        data_type: varchar
        description: all, or a level of an entry of the study key subgroups.
      - name: description
        data_type: varchar
        description: What the analysis overrides.
      - name: adjustment
        data_type: varchar
        description: robust, plain, paper, matched or stratified.
      - name: estimand
        data_type: varchar
        description: everyone, treated or overlap.
      - name: follow_up
        data_type: varchar
        description: >
          intention_to_treat, or on_treatment with its days of grace. Null for a patient table.
      - name: treated_patients
        data_type: bigint
        description: Patients of the treated arm, after any trimming or matching.
      - name: comparator_patients
        data_type: bigint
        description: Patients of the comparator arm, after any trimming or matching.
      - name: max_standardised_difference
        data_type: double
        description: The largest absolute standardised difference of a covariate after adjustment.
      - name: is_balanced
        data_type: boolean
        description: >
          Whether that is at most 0.1. In a subgroup or a randomised trial, whether no difference
          significantly exceeds 0.1.
      - name: null_measure
        data_type: varchar
        description: >
          The negative controls' measure that the next columns describe. Null with fewer than five.
      - name: control_count
        data_type: integer
        description: The negative controls that have an estimate.
      - name: null_mean
        data_type: double
        description: The mean of their systematic error, on the log scale.
      - name: null_sd
        data_type: double
        description: The standard deviation of their systematic error, on the log scale.
      - name: systematic_error
        data_type: double
        description: The expected absolute systematic error (EASE), on the log scale.
      - name: systematic_error_p_value
        data_type: double
        description: The p-value of no systematic error, by a likelihood ratio test.
      - name: has_systematic_error
        data_type: boolean
        description: Whether systematic_error is above 0.1 with a p-value below 0.01.
