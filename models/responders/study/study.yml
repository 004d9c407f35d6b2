models:
  - name: int_study__claims_cohort
    description: >-
      One row with the claims design's labels, its attrition, and its members with their primary
      outcome. A placeholder if the study reads a patient table.
  - name: int_study__claims_covariates
    description: >-
      One row per claims covariate, with the members for whom it is not 0. A placeholder if the study
      reads a patient table.
  - name: int_study__patients
    description: >-
      One row per analysed patient, after trimming: arm, outcome at the horizon, follow-up and split.
      Covariates stay in their source.
    data_tests:
      - unique:
          arguments: { column_name: "patient_index" }
          name: unique_int_study__patients
    columns:
      - name: patient_index
        description: >-
          The patient's index, from 0, in the order of a hash of the seed and patient_id.
  - name: int_study__description
    description: >-
      One row with the study's labels and settings, its attrition and its variables. This model
      reads and checks the patients.
    columns:
      - name: why_not_fitted
        description: >-
          Why the cohort is too small. If it is not null, the later models have no rows.
      - name: stage_record
        description: >-
          A digest of the patients and their covariates, which later models check, and the names of
          the upstream models. The nuisance and weights models have one too, in their first row.
  - name: int_study__nuisance
    description: >-
      Cross-fitted predictions of the models of treatment, outcome, missingness and censoring, which
      only the training set fits. One row per quantity and patient, or a quantity and covariate.
    data_tests:
      - unique:
          arguments: { column_name: "row(quantity, patient_index, covariate_index)" }
          name: unique_int_study__nuisance
    columns:
      - name: quantity
        description: >-
          For a patient: propensity, if_treated, if_comparator, missing_logit,
          censoring_log_hazard, and CAUSE_log_hazard_ARM. For a covariate: treatment_evidence and
          outcome_evidence, which are about its squared z statistic.
      - name: covariate_index
        description: >-
          The covariate's position in int_study__balance, less 1.
  - name: int_study__weights
    description: >-
      Weights fitted to all rows, the training set and the test set. One row per population and
      patient.
    data_tests:
      - unique:
          arguments: { column_name: "row(population, patient_index)" }
          name: unique_int_study__weights
    columns:
      - name: preference
        description: >-
          The propensity as it would be with arms of equal size.
      - name: weight
        description: >-
          The treatment weight.
      - name: recorded_weight
        description: The weight for missing outcomes; 0 for those patients themselves.
      - name: censoring_weight
        description: The same for outcomes censored before the horizon.
      - name: imputed_outcome
        description: >-
          The outcome, or if anyone is censored its doubly robust transformation, whose mean in
          any group is the probability of success. Estimators average it with weight times
          recorded_weight.
      - name: interval_weights
        description: >-
          The product of the treatment, missingness and stabilised censoring weights, in each
          interval between deciles of the censoring times.
  - name: int_study__balance
    description: >-
      One row per covariate, with its means and standardised differences by arm and by split.
    data_tests:
      - unique:
          arguments: { column_name: "position" }
          name: unique_int_study__balance
  - name: int_study__effects
    description: >-
      One row per estimated effect.
    data_tests:
      - unique:
          arguments: { column_name: "position" }
          name: unique_int_study__effects
    columns:
      - name: kind
        description: >-
          average, hazard_ratio or negative_control.
      - name: verdict
        description: >-
          An average effect as a sentence.
  - name: int_study__curves
    description: >-
      The weighted Kaplan-Meier curves of all patients. One row per arm and time.
    data_tests:
      - unique:
          arguments: { column_name: "row(treated, time)" }
          name: unique_int_study__curves
  - name: int_study__gates
    description: >-
      One row per diagnostic that the study must pass for a score to be validated.
    data_tests:
      - unique:
          arguments: { column_name: "gate" }
          name: unique_int_study__gates
  - name: int_study__influence
    description: >-
      One row per variable: the adjusted difference between the arms, and how far it would shift
      without that variable, by a linear model.
  - name: int_study__verdicts
    description: >-
      One row with the summary's sentences on the gates, on deaths and on influential covariates.
  - name: int_study__risks
    description: >-
      One row per cause (event, death, event_or_death), with each arm's risk, the cause-specific
      hazard ratio and the curves.
    columns:
      - name: cause
        data_tests: [unique, not_null]
