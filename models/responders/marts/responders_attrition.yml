models:
  - name: responders_attrition
    config: { alias: attrition }
    description: From the input to the cohort. One row per rule, in order; the count never rises.
    columns:
      - name: step
        data_type: integer
        description: The rule's position, from 1.
        data_tests: [unique, not_null]
      - name: rule
        data_type: varchar
        description: The rule in words.
      - name: patients
        data_type: bigint
        description: Patients left after it.
      - name: removed
        data_type: bigint
        description: Patients that it removed.
      - name: is_applied
        data_type: boolean
        description: False if the source lacks what the rule needs.
      - name: is_look_ahead
        data_type: boolean
        description: Whether the rule reads data from after day 0.
