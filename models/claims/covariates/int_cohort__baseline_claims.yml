unit_tests:
  - name: baseline_window
    description: >
      Days -365 to 0, without the study drug (code 7) of day 0.
    model: int_cohort__baseline_claims
    given:
      - input: ref('int_cohort__index_dates')
        format: csv
        rows: |
          patient_id,index_day,history_days,last_covariate_day
          1,0,365,0
      - input: ref('int_claims__claims')
        format: csv
        rows: |
          patient_id,claim_day,code_key
          1,-366,1
          1,-365,1
          1,-1,7
          1,0,1
          1,0,7
          1,1,1
      - input: ref('int_claims__code_matches')
        format: csv
        rows: |
          code_key,role
          7,drug
    expect:
      format: csv
      rows: |
        days_before
        365
        1
        0
