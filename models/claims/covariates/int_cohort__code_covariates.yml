unit_tests:
  - name: recent_window_and_days
    description: >
      The previous month is days -30 to -1. Days are counted once, and a reversed fill not at all
      (2) unless it was billed again (3).
    model: int_cohort__code_covariates
    given:
      - input: ref('int_cohort__baseline_claims')
        format: csv
        rows: |
          member_index,days_before,code_key,is_reversal
          1,30,7,false
          1,30,7,false
          1,62,7,false
          1,365,7,false
          2,31,7,false
          2,10,7,false
          2,8,7,true
          3,40,7,false
          3,40,7,true
          3,40,7,false
      - input: ref('int_cohort__covariate_codes')
        format: csv
        rows: |
          code_key,variable_key,measure,window_days
          7,1,any,30
          7,2,days,365
    expect:
      format: csv
      rows: |
        member_index,variable_key,value
        1,1,1
        1,2,3
        2,2,1
        3,2,1
