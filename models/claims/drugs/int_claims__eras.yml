unit_tests:
  - name: eras
    description: >
      A gap of 30 days continues an era (1) and one of 31 ends it (2). An early refill is carried
      forward, and the gap counts from where it runs out (3, 4), but not to another drug (5).
    model: int_claims__eras
    given:
      - input: ref('int_claims__fills')
        format: csv
        rows: |
          patient_key,drug_key,fill_day,days_supply
          1,1,0,30
          1,1,60,30
          2,1,0,30
          2,1,61,30
          3,1,0,30
          3,1,10,30
          3,1,90,30
          4,1,0,30
          4,1,10,30
          4,1,91,30
          5,1,0,30
          5,2,10,30
      - input: ref('int_cohort__drug_users')
        format: csv
        rows: |
          patient_key
          1
          2
          3
          4
          5
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          gap_days
          30
    expect:
      format: csv
      rows: |
        patient_key,drug_key,start_day,end_day,last_fill_day
        1,1,0,89,60
        2,1,0,29,0
        2,1,61,90,61
        3,1,0,119,90
        4,1,0,59,10
        4,1,91,120,91
        5,1,0,29,0
        5,2,10,39,10
