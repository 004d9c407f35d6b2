models:
  - name: stg_plain__patients
    description: One row per patient, or more where the source repeats one.
  - name: stg_plain__coverage
    description: One row per span of coverage, with its benefit if it has only one.
  - name: stg_plain__enrolments
    description: One row per record of payer or residence, with its start date if known.
  - name: stg_plain__claims
    description: One row per claim, with the columns of the macro list_claim_columns.
  - name: stg_plain__costs
    description: One row per amount paid for a pharmacy or medical service.
