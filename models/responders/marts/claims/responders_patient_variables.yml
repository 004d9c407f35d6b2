models:
  - name: responders_patient_variables
    config: { alias: patient_variables }
    description: >
      Each cohort patient's baseline variables. One row per patient and variable; a variable that is 0
      has no row.
    data_tests:
      - unique: { arguments: { column_name: "(patient_id, variable)" } }
    columns:
      - name: patient_id
        data_type: varchar
        description: The patient.
      - name: variable
        data_type: varchar
        description: The variable, as named in responders.variables and in each score's SQL.
      - name: value
        data_type: double
        description: Its value; null if it is missing.
