models:
  - name: responders_gates
    config: { alias: gates }
    description: The checks that the study must pass for a score to be validated. One row per gate.
    columns:
      - name: position
        data_type: integer
        description: The gate's position, from 1.
      - name: gate
        data_type: varchar
        description: >-
          balance and equipoise (with covariates), effective_size, detectable_effect, follow_up
          (with a time), missing_outcomes (with any), negative_controls or systematic_error.
        data_tests: [unique, not_null]
      - name: label
        data_type: varchar
        description: The gate in words.
      - name: value
        data_type: double
        description: What was measured.
      - name: threshold
        data_type: double
        description: The limit that it is held to.
      - name: is_passed
        data_type: boolean
        description: Whether the study passes.
      - name: explanation
        data_type: varchar
        description: The value and the limit, as a sentence.
