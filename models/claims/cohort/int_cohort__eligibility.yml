unit_tests:
  - name: covered_months
    description: >
      Days -289 to 288 hold the middle of ten months on each side, and of a month in each quarter
      (1). A day less fails (2 to 5). From day -77 there are three months of pharmacy cover (6,
      7).
    model: int_cohort__eligibility
    given:
      - input: ref('int_cohort__candidates')
        format: csv
        rows: |
          patient_key,patient_id,index_day
          1,1,0
          2,2,0
          3,3,0
          4,4,0
          5,5,0
          6,6,0
          7,7,0
      - input: ref('int_claims__claims')
        rows: []
      - input: ref('int_cohort__observation_periods')
        format: csv
        rows: |
          patient_key,benefit,start_day,end_day
          1,any,-289,288
          1,pharmacy,-289,288
          2,any,-288,288
          2,pharmacy,-288,288
          3,any,-289,287
          3,pharmacy,-289,287
          4,any,-365,365
          4,pharmacy,-288,365
          5,any,-365,365
          5,pharmacy,-365,287
          6,any,-365,365
          6,pharmacy,-77,365
          7,any,-365,365
          7,pharmacy,-76,365
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          has_coverage,months_before,months_after,eligible_share,pharmacy_months_before,pharmacy_every_months
          true,12,12,0.8,3,3
    expect:
      format: csv
      rows: |
        patient_key,failed_rule
        1,
        2,months
        3,months
        4,pharmacy_quarters
        5,pharmacy_quarters
        6,pharmacy_quarters
        7,pharmacy_months

  - name: months_with_claims
    description: >
      Without coverage a month needs a claim, and a fill for pharmacy (4). The months beside day 0
      are days -30 to -1 and 0 to 30.
    model: int_cohort__eligibility
    given:
      - input: ref('int_cohort__candidates')
        format: csv
        rows: |
          patient_key,patient_id,index_day
          1,1,0
          2,2,0
          3,3,0
          4,4,0
      - input: ref('int_cohort__observation_periods')
        rows: []
      - input: ref('int_claims__claims')
        format: csv
        rows: |
          patient_id,kind,claim_day,is_reversal
          1,fill,-30,false
          1,fill,30,false
          2,fill,-31,false
          2,fill,0,false
          3,fill,-1,false
          3,fill,31,false
          4,diagnosis,-1,false
          4,fill,0,false
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          has_coverage,months_before,months_after,eligible_share,pharmacy_months_before,pharmacy_every_months
          false,1,1,1,0,1
    expect:
      format: csv
      rows: |
        patient_key,failed_rule
        1,
        2,months
        3,months
        4,pharmacy_quarters
