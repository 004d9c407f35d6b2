models:
  - name: stg_omop__patients
    description: One row per patient, or more where the source repeats one.
  - name: stg_omop__coverage
    description: One row per span of coverage, with its benefit if it has only one.
  - name: stg_omop__enrolments
    description: One row per record of payer or residence, with its start date if known.
  - name: stg_omop__claims
    description: One row per claim, with the columns of the macro list_claim_columns.
  - name: stg_omop__drug_exposures
    description: One row per drug exposure, with its days of supply, prescriber and pharmacy.
  - name: stg_omop__costs
    description: One row per amount paid for a pharmacy or medical service.
