models:
  - name: responders_code_sets
    config: { alias: code_sets }
    description: >
      The codes of the design. One row per drug, criterion or outcome, and coding system.
    columns:
      - name: position
        data_type: integer
        description: The order in the design, from 0.
      - name: role
        data_type: varchar
        description: treated, comparator, other_drug, diagnosis, criterion, outcome or negative_control.
      - name: label
        data_type: varchar
        description: The ingredient, criterion or outcome.
      - name: system
        data_type: varchar
        description: The kind of code, such as names, icd9, icd10, procedures, measurement or omop.
      - name: codes
        data_type: varchar
        description: The codes, separated by commas, without dots and with ranges expanded.
      - name: claim_count
        data_type: bigint
        description: The claims in the extract that the whole set matches, in any system.
      - name: patients
        data_type: bigint
        description: >
          The patients in the extract with such a claim. Null unless the study sets count_patients.
