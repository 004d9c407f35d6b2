models:
  - name: responders_covariate_influence
    config: { alias: covariate_influence }
    description: >
      How much the estimate rests on each single covariate. One row per variable, the most
      influential first.
    columns:
      - name: variable
        data_type: varchar
        description: The variable's name.
        data_tests: [unique, not_null]
      - name: label
        data_type: varchar
        description: The variable in words.
      - name: difference
        data_type: double
        description: >
          The adjusted difference in the chance of success, or in the mean: treated less comparator.
      - name: difference_without
        data_type: double
        description: The same without this variable, approximated by a linear model of the outcome.
      - name: is_influential
        data_type: boolean
        description: >
          Whether difference_without is outside the 95% confidence interval of difference. Such a
          variable is a strong confounder, or was measured after treatment began.
      - name: may_follow_treatment
        data_type: boolean
        description: >
          Whether the variable's timing is unknown, as in a patient table. Covariates from claims
          end at day 0.
