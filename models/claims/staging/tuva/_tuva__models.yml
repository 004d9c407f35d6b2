models:
  - name: stg_tuva__patients
    description: One row per patient, or more where the source repeats one.
  - name: stg_tuva__coverage
    description: One row per span of coverage, with its benefit if it has only one.
  - name: stg_tuva__enrolments
    description: One row per record of payer or residence, with its start date if known.
  - name: stg_tuva__claims
    description: One row per claim, with the columns of the macro list_claim_columns.
  - name: stg_tuva__costs
    description: One row per amount paid for a pharmacy or medical service.
  - name: stg_tuva__procedures
    description: One row per HCPCS code of a line, or an ICD procedure of its claim.
