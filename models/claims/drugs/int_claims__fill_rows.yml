unit_tests:
  - name: duplicates_and_supply
    description: >
      Exact duplicates count once, but another quantity is another fill. A supply of 1 to 365
      stands, and any other takes the default. A patient who failed a criterion is dropped.
    model: int_claims__fill_rows
    given:
      - input: ref('int_claims__claims')
        format: csv
        rows: |
          kind,patient_id,claim_day,code_key,days_supply,quantity
          fill,1,10,7,28,56
          fill,1,10,7,28,56
          fill,1,10,7,28,28
          fill,1,11,7,1,
          fill,1,12,7,365,
          fill,1,13,7,366,
          fill,1,14,7,0,
          fill,1,15,7,,
          fill,2,10,7,28,56
      - &codes
        input: ref('int_claims__codes')
        format: csv
        rows: |
          code_key,code
          7,KEPPRA
      - &code_matches
        input: ref('int_claims__code_matches')
        format: csv
        rows: |
          code_key,list_key,role
          7,1,drug
      - &patients
        input: ref('int_cohort__patients')
        format: csv
        rows: |
          patient_key,patient_id,failed_rule
          1,1,
          2,2,age
      - &specialties
        input: ref('int_claims__specialties')
        rows: []
      - &stable_pharmacies
        input: ref('int_claims__stable_pharmacies')
        rows: []
      - &extract
        input: ref('int_claims__rules')
        format: csv
        rows: |
          max_supply_days,default_supply_days
          365,30
    expect:
      format: csv
      rows: |
        patient_key,fill_day,days_supply,row_count
        1,10,28,2
        1,10,28,1
        1,11,1,1
        1,12,365,1
        1,13,30,1
        1,14,30,1
        1,15,30,1

  - name: reversed_on_the_day
    description: >
      A claim that is paid and reversed adds nothing (10), however often the pair is repeated (11).
      Paid again, it stands (12). A reversal alone, even repeated, is left to take one away (13).
    model: int_claims__fill_rows
    given:
      - input: ref('int_claims__claims')
        format: csv
        rows: |
          kind,patient_id,claim_day,code_key,days_supply,is_reversal
          fill,1,10,7,30,false
          fill,1,10,7,-30,true
          fill,1,11,7,30,false
          fill,1,11,7,-30,true
          fill,1,11,7,30,false
          fill,1,11,7,-30,true
          fill,1,12,7,30,false
          fill,1,12,7,-30,true
          fill,1,12,7,30,false
          fill,1,13,7,-30,true
          fill,1,13,7,-30,true
      - *codes
      - *code_matches
      - *patients
      - *specialties
      - *stable_pharmacies
      - *extract
    expect:
      format: csv
      rows: |
        fill_day,change
        10,0
        11,0
        12,1
        13,-1
