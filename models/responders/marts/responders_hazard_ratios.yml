models:
  - name: responders_hazard_ratios
    config: { alias: hazard_ratios }
    description: >-
      Cox models of failure under the death strategy, if the study has a time: up to a horizon that
      the study or design sets, else over all follow-up. One row per population and estimator.
    data_tests:
      - unique:
          arguments: { column_name: "row(population, estimator)" }
          name: unique_responders_hazard_ratios
    columns:
      - name: population
        data_type: varchar
        description: all, train or test. Each has weights fitted to its own rows.
      - name: population_label
        data_type: varchar
        description: The population in words.
      - name: estimator
        data_type: varchar
        description: crude or weighted.
      - name: estimator_label
        data_type: varchar
        description: The estimator in words.
      - name: estimate
        data_type: double
        description: >-
          The hazard of the outcome event, treated over comparator. Below 1 favours the treatment.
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
      - name: events
        data_type: bigint
        description: Outcome events in the population.
      - name: log_rank_chi_square
        data_type: double
        description: >-
          The log-rank statistic, for the crude rows. The weighted rows' test is their p-value.
