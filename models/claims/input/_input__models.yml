models:
  - name: int_claims__patients
    description: One row per patient of any layout, or more where the source repeats one.
  - name: int_claims__coverage
    description: >
      One row per span of coverage. A null end_day is still open; a null start_day marks unusable
      dates.
  - name: int_claims__enrolments
    description: One row per record of payer or residence, from start_day if the source has one.
  - name: int_claims__claims
    description: >
      One row per claim of any kind and layout. Days count from 1970. Codes are normalized and matched
      once for each code_key, never row by row.
