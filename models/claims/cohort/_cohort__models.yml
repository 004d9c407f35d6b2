models:
  - name: int_cohort__patients
    description: >
      One row per patient of the extract, with the first patient-level rule that they fail.
    data_tests:
      - unique: { arguments: { column_name: "patient_id" } }
  - name: int_cohort__drug_users
    description: One row per patient with a study drug.
    data_tests:
      - unique: { arguments: { column_name: "patient_key" } }
  - name: int_cohort__observation_periods
    description: One row per patient, benefit and continuous period of observation.
  - name: int_cohort__candidates
    description: One row per patient and candidate index date.
  - name: int_cohort__eligibility
    description: >
      One row per remaining candidate, with the first rule on eligible months that it fails.
  - name: int_cohort__regimens
    description: One row per remaining candidate, with the first change of its regimen.
  - name: int_cohort__criteria_results
    description: One row per candidate, with the first rule that it fails.
    data_tests:
      - unique: { arguments: { column_name: "(patient_key, index_day)" } }
  - name: int_cohort__index_dates
    description: One row per cohort member, with internal keys and days from 1970.
  - name: int_cohort__members
    description: >
      One row per cohort member. member_index runs from 0 in the order of patient_id, and is the key
      of every other table that the analysis reads. death_day counts from day 0.
    data_tests:
      - unique: { arguments: { column_name: "patient_id" } }
  - name: int_cohort__attrition
    description: One row per cohort rule, with the patients who remain after it.
    data_tests:
      - unique: { arguments: { column_name: "step" } }
  - name: int_cohort__design
    description: >
      One row of the design's labels, its primary follow-up, and whether the source has deaths.
  - name: int_cohort__events
    description: >
      One row per remaining candidate patient, list and day with a claim for a criterion, outcome or
      lab covariate. An admission has the first day of its stay, and a lab value is the day's mean
      in the list's unit.
  - name: int_cohort__code_sets
    description: One row per code set and coding system, with the claims that the set matches.
  - name: int_cohort__design_windows
    description: One row per window of the design, in days from day 0.
  - name: int_cohort__revision_errors
    description: One row per criterion or outcome that omits an ICD revision in use.
  - name: int_cohort__feed_errors
    description: One row per period of follow-up in which a kind of claim is absent.
  - name: int_cohort__death_errors
    description: One row per sign that deaths are recorded late, or on placeholder dates.
  - name: int_cohort__follow_up_spans
    description: One row per remaining candidate, with the days of its medical follow-up.
  - name: int_cohort__censoring_errors
    description: One row if the extract has no coverage, and claims are too sparse to replace it.
