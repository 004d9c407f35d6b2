unit_tests:
  - name: diagnosis_and_age
    description: >
      Epilepsy once (1) or convulsions on two days (2) will do; twice on one day (3) will not. Day
      14610 is 1 January 2010: 4 turns 17 on it and 5 a day later. Coverage dates 6 from a day
      sooner.
    model: int_cohort__patients
    given:
      - input: ref('int_claims__patients')
        format: csv
        rows: |
          patient_id,birth_date
          1,1970-01-01
          2,1970-01-01
          3,1970-01-01
          4,1993-01-01
          5,1993-01-02
          6,1993-01-01
      - input: ref('int_claims__claims')
        format: csv
        rows: |
          kind,patient_id,claim_day,code_key
          diagnosis,1,15000,345
          diagnosis,2,15000,780
          diagnosis,2,15001,780
          diagnosis,3,15000,780
          diagnosis,3,15000,780
          diagnosis,4,15000,345
          diagnosis,5,15000,345
          diagnosis,6,15000,345
      - input: ref('int_claims__code_matches')
        format: csv
        rows: |
          code_key,list_key,role,min_days
          345,1,diagnosis,1
          780,2,diagnosis,2
      - input: ref('int_claims__activity')
        format: csv
        rows: |
          patient_id,first_day
          1,14610
          2,14610
          3,14610
          4,14610
          5,14610
          6,14610
      - input: ref('int_claims__coverage')
        format: csv
        rows: |
          patient_id,start_day,is_pharmacy
          6,14609,true
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          min_age,age_at,needs_diagnosis
          17,data_start,true
    expect:
      format: csv
      rows: |
        patient_id,failed_rule
        1,
        2,
        3,diagnosis
        4,
        5,age
        6,age
