models:
  - name: int_cohort__baseline_claims
    description: One row per member's claim that covariates may read.
  - name: int_cohort__covariate_codes
    description: One row per code and a covariate that counts it.
    data_tests:
      - unique: { arguments: { column_name: "(code_key, variable_key)" } }
  - name: int_cohort__code_covariates
    description: One row per member and non-zero covariate that counts claims.
  - name: int_cohort__drug_covariates
    description: One row per member and non-zero covariate of study drug use.
  - name: int_cohort__category_covariates
    description: One row per member and level of a categorical covariate.
  - name: int_cohort__summary_covariates
    description: One row per member and age, weighted score or lab value.
  - name: int_cohort__covariate_definitions
    description: One row per covariate, with its label and family.
    data_tests:
      - unique: { arguments: { column_name: "variable" } }
  - name: int_cohort__covariates
    description: One row per member and covariate that is not 0. A null value is missing.
    data_tests:
      - unique: { arguments: { column_name: "(member_index, variable)" } }
  - name: int_cohort__code_names
    description: One row per ICD category or procedure code that has a name.
  - name: int_cohort__definable_covariates
    description: One row per required covariate that the design and the extract can define.
