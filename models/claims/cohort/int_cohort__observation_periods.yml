unit_tests:
  - name: coverage_is_merged
    description: >
      Spans that overlap, nest or touch are one (1), and a day between keeps them apart (2). An
      open span ends with the extract (3), as does one that outlasts it (4, 5).
    model: int_cohort__observation_periods
    given:
      - input: ref('int_claims__coverage')
        format: csv
        rows: |
          patient_id,start_day,end_day,is_pharmacy,is_medical
          1,0,100,true,true
          1,10,20,true,true
          1,50,200,false,true
          1,201,300,false,true
          2,0,100,false,true
          2,102,200,false,true
          3,0,,false,true
          4,0,900,false,true
          5,0,901,false,true
      - input: ref('int_cohort__patients')
        format: csv
        rows: |
          patient_key,patient_id
          1,1
          2,2
          3,3
          4,4
          5,5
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
          has_coverage,data_end_day,medical_end_day,coverage_gap_days
          true,900,-1,0
    expect:
      format: csv
      rows: |
        patient_key,benefit,start_day,end_day
        1,any,0,300
        1,pharmacy,0,100
        2,any,0,100
        2,any,102,200
        3,any,0,900
        4,any,0,900
        5,any,0,900
