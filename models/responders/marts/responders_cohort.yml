models:
  - name: responders_cohort
    config: { alias: cohort }
    description: The patients of the study. One row per patient.
    columns:
      - name: patient_id
        data_type: varchar
        description: The id as in the source, or the row number from 1.
        data_tests: [unique, not_null]
      - name: treated
        data_type: integer
        description: 1 for the treatment, 0 for the comparator.
      - name: success
        data_type: double
        description: >-
          1 or 0 for a binary outcome, read at the horizon under the death strategy; a numeric
          outcome's own value. Null if missing, or censored before the horizon.
      - name: split
        data_type: varchar
        description: train or test.
      - name: index_date
        data_type: date
        description: The day that treatment began. From claims only.
      - name: index_drug
        data_type: varchar
        description: The ingredient begun, in lower case. From claims only.
      - name: days_to_event
        data_type: integer
        description: Days to failure, else to the end of follow-up. From claims only.
      - name: change_type
        data_type: varchar
        description: first, add-on or switch. From claims only.
      - name: time
        data_type: double
        description: Time to the outcome event, to death or to censoring, if the study has one.
      - name: is_event
        data_type: boolean
        description: Whether the outcome event happened at that time.
      - name: is_death
        data_type: boolean
        description: >-
          Whether follow-up ended in death without the event. Null if the source records no deaths.
      - name: propensity
        data_type: double
        description: The modelled probability of the treatment, given the covariates.
      - name: weight
        data_type: double
        description: The weight for the choice of treatment, fitted on all patients.
      - name: outcome_weight
        data_type: double
        description: The weight for missing and censored outcomes; 0 for those patients themselves.
