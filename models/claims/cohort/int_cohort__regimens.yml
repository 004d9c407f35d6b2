unit_tests:
  - name: type_of_change
    description: >
      An earlier drug refilled on day 0 stays, so its end is a change (1). Last filled on day -1,
      it was replaced, and running out is none (2). It still counts 30 days after it ran out (3,
      4).
    model: int_cohort__regimens
    given:
      - input: ref('int_cohort__candidates')
        format: csv
        rows: |
          patient_key,index_day
          1,0
          2,0
          3,0
          4,0
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          gap_days,treated_days
          30,365
      - input: ref('int_claims__eras')
        format: csv
        rows: |
          patient_key,drug_key,start_day,end_day,last_fill_day
          1,1,0,400,370
          1,2,-200,29,0
          2,1,0,400,370
          2,2,-200,28,-1
          3,1,0,400,370
          3,2,-200,-31,-60
          4,1,0,400,370
          4,2,-200,-32,-61
    expect:
      format: csv
      rows: |
        patient_key,change_type,change_day
        1,add_on,30
        2,switch,
        3,switch,
        4,first,

  - name: changes_of_regimen
    description: >
      A new drug is a change on its first day (1). An end is one on its first uncovered day if
      another drug is filled then or later (2, 4), and not otherwise (3). A pause is none (5),
      even of two drugs that return 30 days apart (6), but 31 days apart it is (7).
    model: int_cohort__regimens
    given:
      - input: ref('int_cohort__candidates')
        format: csv
        rows: |
          patient_key,index_day
          1,0
          2,0
          3,0
          4,0
          5,0
          6,0
          7,0
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          gap_days,treated_days
          30,365
      - input: ref('int_claims__eras')
        format: csv
        rows: |
          patient_key,drug_key,start_day,end_day,last_fill_day
          1,1,0,400,370
          1,2,31,60,31
          2,1,0,99,70
          2,2,-50,129,100
          3,1,0,99,70
          3,2,-50,128,99
          4,1,0,99,70
          4,2,200,229,200
          5,1,0,99,70
          5,1,200,400,370
          5,2,300,329,300
          6,1,0,99,70
          6,2,-50,99,70
          6,1,200,400,370
          6,2,230,400,370
          7,1,0,99,70
          7,2,-50,99,70
          7,1,200,400,370
          7,2,231,400,370
    expect:
      format: csv
      rows: |
        patient_key,change_day
        1,31
        2,100
        3,
        4,100
        5,300
        6,
        7,100

  - name: days_on_a_drug
    description: >
      Days 1 to 365 count, once each however many drugs cover them.
    model: int_cohort__regimens
    given:
      - input: ref('int_cohort__candidates')
        format: csv
        rows: |
          patient_key,index_day
          1,0
          2,0
          3,0
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          gap_days,treated_days
          30,365
      - input: ref('int_claims__eras')
        format: csv
        rows: |
          patient_key,drug_key,start_day,end_day,last_fill_day
          1,1,0,183,150
          2,1,0,366,330
          3,1,0,100,70
          3,2,50,80,50
          3,2,365,400,365
    expect:
      format: csv
      rows: |
        patient_key,days_treated
        1,183
        2,365
        3,101
