models:
  - name: responders_summary
    config: { alias: summary }
    description: The study and its verdict. One row.
    columns:
      - name: name
        data_type: varchar
        description: The design's name, or the patient table's.
      - name: source
        data_type: varchar
        description: table or claims.
      - name: is_simulated
        data_type: boolean
        description: Whether the patients are simulated.
      - name: treated_label
        data_type: varchar
        description: The treatment in words.
      - name: comparator_label
        data_type: varchar
        description: The comparator in words.
      - name: outcome_label
        data_type: varchar
        description: What counts as a good outcome.
      - name: outcome_kind
        data_type: varchar
        description: binary or numeric.
      - name: direction
        data_type: integer
        description: 1 if a higher outcome is better, -1 if a lower one is.
      - name: time_label
        data_type: varchar
        description: What time is measured in. Null if the study has no time.
      - name: horizon
        data_type: double
        description: The time at which success is read.
      - name: horizon_label
        data_type: varchar
        description: The horizon in words, such as "by day 365".
      - name: time_unit
        data_type: varchar
        description: days, weeks, months or years. Null if it is unknown.
      - name: event_label
        data_type: varchar
        description: What counts as failure, in words. Null for a numeric outcome.
      - name: has_deaths
        data_type: boolean
        description: Whether the source records deaths apart from the outcome event.
      - name: death_strategy
        data_type: varchar
        description: composite, competing or censor.
      - name: measure
        data_type: varchar
        description: odds_ratio, ratio or difference.
      - name: measure_label
        data_type: varchar
        description: The measure in words.
      - name: no_effect
        data_type: double
        description: The measure's value when the arms are alike, 0 or 1.
      - name: estimand
        data_type: varchar
        description: everyone, treated or overlap.
      - name: estimand_label
        data_type: varchar
        description: Whom the effect is about, trimming included.
      - name: adjustment
        data_type: varchar
        description: robust, plain or paper.
      - name: is_adjusted
        data_type: boolean
        description: False if the study has no covariates, so that every effect is crude.
      - name: treatment_probability
        data_type: double
        description: A randomised trial's known probability of the treatment.
      - name: estimator
        data_type: varchar
        description: >-
          The estimator of the headline effect and of the validation, weighted or doubly_robust.
      - name: trim
        data_type: double
        description: Patients with a propensity this close to 0 or 1 were left out.
      - name: max_terms
        data_type: integer
        description: The most terms that a score may have.
      - name: bootstraps
        data_type: integer
        description: The number of resamples behind each selection share.
      - name: patients
        data_type: bigint
        description: Patients in the cohort.
      - name: treated_patients
        data_type: bigint
        description: Patients in the treated arm.
      - name: comparator_patients
        data_type: bigint
        description: Patients in the comparator arm.
      - name: train_patients
        data_type: bigint
        description: Patients on whom the scores were fitted.
      - name: test_patients
        data_type: bigint
        description: Patients on whom they were validated.
      - name: missing_outcomes
        data_type: bigint
        description: Patients with no outcome recorded. Weights account for them.
      - name: censored_patients
        data_type: bigint
        description: Patients censored before the horizon. Their follow-up until then is used.
      - name: covariates
        data_type: integer
        description: Covariates, counting each level of a category and each flag for missing values.
      - name: screened_covariates
        data_type: integer
        description: Those that pass the paper's screen.
      - name: is_fitted
        data_type: boolean
        description: >-
          False if the cohort was too small. Then only cohort, attrition and variables have rows.
      - name: why_not_fitted
        data_type: varchar
        description: The reason, as a sentence.
      - name: passes_gates
        data_type: boolean
        description: Whether every gate was passed.
      - name: recommended_method
        data_type: varchar
        description: The method that the verdict is about. It is fixed in advance.
      - name: recommended_label
        data_type: varchar
        description: That method in words.
      - name: is_validated
        data_type: boolean
        description: Whether its score was validated.
      - name: effect_verdict
        data_type: varchar
        description: Each arm's risk or mean and their difference, as a sentence.
      - name: gates_verdict
        data_type: varchar
        description: What the gates checked, and what they can't.
      - name: death_verdict
        data_type: varchar
        description: >-
          Mortality by arm and how deaths were analysed, or that the claims record none. Null for a
          patient table without `death`.
      - name: score_verdict
        data_type: varchar
        description: The recommended score, as a sentence.
      - name: influence_verdict
        data_type: varchar
        description: >
          Names each covariate of a patient table whose removal moves the estimate outside its
          confidence interval.
      - name: verdict
        data_type: varchar
        description: Those sentences together, or why nothing was fitted.
