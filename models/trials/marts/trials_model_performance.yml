models:
  - name: trials_model_performance
    config: { alias: model_performance }
    description: >-
      How each model grouped labelled searches that it was not fitted on, with registry numbers
      hidden (the paper's Table 1). Not a measure of your search. One row per model and set of searches.
    columns:
      - name: model
        data_type: varchar
        description: default, or aggregator for the paper's model.
        data_tests: [not_null]
      - name: searches
        data_type: varchar
        description: all, with abstracts or without abstracts.
        data_tests: [not_null]
      - name: articles
        data_type: integer
        description: Labelled articles in those searches.
      - name: balanced_pair_f1
        data_type: double
        description: F1 on pairs when half of them report one trial, as in the paper.
      - name: split
        data_type: double
        description: Share of same-trial pairs left in different groups. Lower is better.
      - name: purity
        data_type: double
        description: Share of articles that belong to the commonest trial of their group.
      - name: cluster_f1
        data_type: double
        description: Harmonic mean of 1 - split and purity, the F1 of the paper's table.
      - name: link_precision
        data_type: double
        description: Share of pairs in one group that report one trial.
      - name: link_f1
        data_type: double
        description: Harmonic mean of 1 - split and link precision.
      - name: fitted_on
        data_type: varchar
        description: The labelled searches that these figures come from.
