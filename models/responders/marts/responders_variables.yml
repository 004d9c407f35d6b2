models:
  - name: responders_variables
    config: { alias: variables }
    description: The columns that the study adjusts for, as the source has them. One row per variable.
    columns:
      - name: variable
        data_type: varchar
        description: The column's name, as the scores' SQL uses it.
        data_tests: [unique, not_null]
      - name: label
        data_type: varchar
        description: The variable in words.
      - name: family
        data_type: varchar
        description: The kind of variable. From claims only.
      - name: kind
        data_type: varchar
        description: flag, number, date or category.
      - name: missing
        data_type: bigint
        description: Patients for whom it is missing.
      - name: typical
        data_type: double
        description: >-
          The median of the training set, which replaces missing values. A date is in years, such as 2008.5.
      - name: low
        data_type: double
        description: The lowest value in the training set.
      - name: high
        data_type: double
        description: The highest value in the training set.
      - name: levels
        data_type: varchar[]
        description: A category's levels, the commonest first.
      - name: is_in_score
        data_type: boolean
        description: Whether any score uses it.
