models:
  - name: responders_average_effects
    config: { alias: average_effects }
    description: The average effect of the treatment. One row per population and estimator.
    data_tests:
      - unique:
          arguments: { column_name: "row(population, estimator)" }
          name: unique_responders_average_effects
    columns:
      - name: population
        data_type: varchar
        description: all, train or test. Each has weights fitted to its own rows.
      - name: population_label
        data_type: varchar
        description: The population in words.
      - name: estimator
        data_type: varchar
        description: crude, weighted or doubly_robust.
      - name: estimator_label
        data_type: varchar
        description: The estimator in words.
      - name: measure
        data_type: varchar
        description: >-
          odds_ratio, ratio or difference; for a binary outcome, of the probability of success.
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
      - name: event_risk_ratio
        data_type: double
        description: >-
          The risk of failure, treated over comparator, whatever the measure. Below 1 favours the
          treatment. Null for a numeric outcome.
      - name: event_risk_ratio_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: event_risk_ratio_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: e_value
        data_type: double
        description: >-
          The risk ratio that an unmeasured confounder would need with both treatment and outcome to
          explain the estimate away.
      - name: e_value_limit
        data_type: double
        description: The same for the end of the interval nearer to no effect.
      - name: patients
        data_type: bigint
        description: Patients in the population.
      - name: treated_effective_size
        data_type: double
        description: Kish's effective sample size of the treated arm.
      - name: comparator_effective_size
        data_type: double
        description: The same for the comparator arm.
      - name: is_headline
        data_type: boolean
        description: The one row that the verdict quotes.
      - name: note
        data_type: varchar
        description: Why there is no estimate.
