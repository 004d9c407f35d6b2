models:
  - name: responders_absent_combinations
    config: { alias: absent_combinations }
    description: >-
      Pairs of conditions on the variables of validated scores that no patient meets, though ten or
      more would if the two were independent. A score extrapolates there. One row per pair.
    columns:
      - name: variable_a
        data_type: varchar
        description: The first condition's variable, as named in variables.
      - name: level_a
        data_type: varchar
        description: For a category, the level that it has.
      - name: low_a
        data_type: double
        description: Or a value that it is at or above. A flag is 0 or 1, and a date is in years.
      - name: high_a
        data_type: double
        description: Or a value that it is at or below.
      - name: variable_b
        data_type: varchar
        description: The second condition's variable.
      - name: level_b
        data_type: varchar
        description: As level_a.
      - name: low_b
        data_type: double
        description: As low_a.
      - name: high_b
        data_type: double
        description: As high_a.
      - name: expected_patients
        data_type: double
        description: The patients who would meet both conditions under independence.
