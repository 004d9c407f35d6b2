models:
  - name: responders_balance
    config: { alias: balance }
    description: >-
      Table 1 and the Love plot. One row per covariate, such as a number, a category's level or a flag
      for missing values.
    columns:
      - name: position
        data_type: integer
        description: The covariate's position, from 1.
        data_tests: [unique, not_null]
      - name: covariate
        data_type: varchar
        description: Its name, as in score_terms.
      - name: label
        data_type: varchar
        description: The covariate in words.
      - name: variable
        data_type: varchar
        description: The variable that it is made from.
      - name: family
        data_type: varchar
        description: The kind of variable. From claims only.
      - name: is_flag
        data_type: boolean
        description: Whether it is 0 or 1, so that its means are shares.
      - name: passes_screen
        data_type: boolean
        description: Whether the paper's screen keeps it.
      - name: treated_mean
        data_type: double
        description: The mean in the treated arm.
      - name: treated_sd
        data_type: double
        description: The standard deviation there.
      - name: comparator_mean
        data_type: double
        description: The mean in the comparator arm.
      - name: comparator_sd
        data_type: double
        description: The standard deviation there.
      - name: difference_before
        data_type: double
        description: The standardised difference, treated less comparator.
      - name: treated_weighted_mean
        data_type: double
        description: The weighted mean in the treated arm.
      - name: comparator_weighted_mean
        data_type: double
        description: The weighted mean in the comparator arm.
      - name: difference_after
        data_type: double
        description: The standardised difference of the weighted means, over unweighted variances.
      - name: is_balanced
        data_type: boolean
        description: Whether that is within 0.1.
      - name: train_mean
        data_type: double
        description: The mean in the training set.
      - name: train_sd
        data_type: double
        description: The standard deviation there.
      - name: test_mean
        data_type: double
        description: The mean in the test set.
      - name: test_sd
        data_type: double
        description: The standard deviation there.
      - name: difference_split
        data_type: double
        description: The standardised difference, test less training.
