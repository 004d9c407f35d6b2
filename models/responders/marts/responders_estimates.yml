models:
  - name: responders_estimates
    config: { alias: estimates }
    description: Every effect of the protocol. One row per analysis, outcome, subgroup and measure.
    columns:
      - name: position
        data_type: integer
        description: The order of the rows.
        data_tests: [unique, not_null]
      - name: analysis
        data_type: varchar
        description: primary, or the name of an entry of the study key analyses.
      - name: outcome
        data_type: varchar
        description: primary, or the name of a further outcome or negative control.
      - name: outcome_label
        data_type: varchar
        description: >
          The outcome's event in words. The primary one includes death if death_strategy is
          composite.
      - name: role
        data_type: varchar
        description: primary, secondary or negative_control.
      - name: subgroup
        data_type: varchar
        description: all, or a level of an entry of the study key subgroups, such as age > 65.
      - name: subgroup_variable
        data_type: varchar
        description: That entry of subgroups. Null for all.
      - name: measure
        data_type: varchar
        description: >
          hazard_ratio, risk_difference, risk_ratio, rate_difference, rmst_difference or
          mean_difference. Each is of the event, treated against comparator.
      - name: unit
        data_type: varchar
        description: >
          The unit of a rate difference or of a difference in restricted mean survival time.
      - name: estimator
        data_type: varchar
        description: weighted or doubly_robust.
      - name: horizon
        data_type: double
        description: The time at which a risk, a mean or a restricted mean survival time is read.
      - name: estimate
        data_type: double
        description: The estimate on its natural scale. Null if there is none, as note explains.
      - name: std_error
        data_type: double
        description: Its robust standard error, on the log scale for a ratio.
      - name: ci_low
        data_type: double
        description: The lower limit of the 95% confidence interval.
      - name: ci_high
        data_type: double
        description: The upper limit of the 95% confidence interval.
      - name: p_value
        data_type: double
        description: The two-sided p-value of no effect, with no correction for multiplicity.
      - name: calibrated_estimate
        data_type: double
        description: >
          A ratio without the mean systematic error of the negative controls in the same analysis
          and subgroup. Null for a difference, or with fewer than five controls.
      - name: calibrated_ci_low
        data_type: double
        description: The lower limit of the calibrated 95% confidence interval.
      - name: calibrated_ci_high
        data_type: double
        description: The upper limit of the calibrated 95% confidence interval.
      - name: calibrated_p_value
        data_type: double
        description: The p-value against the negative controls' empirical null.
      - name: interaction_p_value
        data_type: double
        description: >
          The p-value of equal effects in the levels of subgroup_variable, on this measure's scale.
      - name: treated_patients
        data_type: bigint
        description: >
          Patients of the treated arm who are at risk of the outcome and have a positive weight.
      - name: comparator_patients
        data_type: bigint
        description: >
          Patients of the comparator arm who are at risk of the outcome and have a positive weight.
      - name: treated_events
        data_type: bigint
        description: Their outcome events, unweighted, in the treated arm.
      - name: comparator_events
        data_type: bigint
        description: Their outcome events, unweighted, in the comparator arm.
      - name: treated_person_years
        data_type: double
        description: >
          Their person-years at risk, unweighted, in the treated arm. Null if the unit of time is
          unknown.
      - name: comparator_person_years
        data_type: double
        description: >
          Their person-years at risk, unweighted, in the comparator arm. Null if the unit of time is
          unknown.
      - name: treated_rate
        data_type: double
        description: The treated arm's weighted event rate, in the unit of rate_difference.
      - name: comparator_rate
        data_type: double
        description: The comparator arm's weighted event rate, in the unit of rate_difference.
      - name: treated_risk
        data_type: double
        description: The treated arm's adjusted risk of the event by the horizon.
      - name: comparator_risk
        data_type: double
        description: The comparator arm's adjusted risk of the event by the horizon.
      - name: treated_rmst
        data_type: double
        description: The treated arm's weighted mean time without the event, up to the horizon.
      - name: comparator_rmst
        data_type: double
        description: The comparator arm's weighted mean time without the event, up to the horizon.
      - name: treated_mean
        data_type: double
        description: >
          The treated arm's adjusted mean of a number, or of a count or cost by the horizon.
      - name: comparator_mean
        data_type: double
        description: >
          The comparator arm's adjusted mean of a number, or of a count or cost by the horizon.
      - name: note
        data_type: varchar
        description: Why there is no estimate.
      - name: is_balanced
        data_type: boolean
        description: >
          Whether the covariates are balanced in this analysis and subgroup. If not, the estimate is
          still confounded. Null without covariates.
