models:
  - name: trials_model_calibration
    config: { alias: model_calibration }
    description: >-
      Pairs of labelled searches that the model was not fitted on, by tenth of probability (the
      paper's Figure 1). Not a measure of your search. One row per model and tenth.
    columns:
      - name: model
        data_type: varchar
        description: default, or aggregator for the paper's model.
        data_tests: [not_null]
      - name: low
        data_type: double
        description: The least probability in this tenth.
        data_tests: [not_null]
      - name: high
        data_type: double
        description: Where the next tenth starts.
      - name: same_trial_pairs
        data_type: bigint
        description: Pairs in this tenth that report one trial.
      - name: different_trial_pairs
        data_type: bigint
        description: Pairs in this tenth that report different trials.
      - name: mean_probability
        data_type: double
        description: The mean probability that the model gave these pairs.
      - name: observed_share
        data_type: double
        description: The share of these pairs that report one trial. Near the mean if calibrated.
      - name: share_of_balanced_same
        data_type: double
        description: Share of a balanced sample that is same-trial pairs scored in this tenth at even odds. Correct from 0.5 up.
      - name: share_of_balanced_different
        data_type: double
        description: The same for different-trial pairs, which are correct below 0.5.
      - name: fitted_on
        data_type: varchar
        description: The labelled searches that these figures come from.
