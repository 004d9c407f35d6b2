unit_tests:
  - name: one_new_drug_of_an_arm
    description: >
      Two drugs on one day give no candidate (1), but a day apart each does (2), unless it is in
      neither arm (3).
    model: int_cohort__candidates
    given:
      - input: ref('int_claims__eras')
        format: csv
        rows: |
          patient_key,drug_key,start_day
          1,1,0
          1,3,0
          2,1,0
          2,2,1
          3,3,0
          3,1,1
      - input: source('evimart', 'drugs')
        format: csv
        rows: |
          drug_key,arm
          1,treated
          2,comparator
          3,other
      - input: ref('int_claims__fills')
        rows: []
      - input: ref('int_cohort__observation_periods')
        rows: []
      - input: ref('int_cohort__patients')
        format: csv
        rows: |
          patient_key
          1
          2
          3
      - input: ref('int_cohort__drug_users')
        rows: []
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          washout_days,washout_of,days_before,days_after,eligible_share,lookback_coverage
          365,index_drug,365,365,0.8,any
    expect:
      format: csv
      rows: |
        patient_key,index_day,drug_key
        2,0,1
        2,1,2
        3,1,1

  - name: washout_prescriber_and_data
    description: >
      A fill on day -365 breaks the washout (1) and one on day -366 or of another drug does not
      (2). Only the prescriber of day 0 counts (3, 4). Data must reach days -365 and 365 (5, 6).
    model: int_cohort__candidates
    given:
      - input: ref('int_claims__eras')
        format: csv
        rows: |
          patient_key,drug_key,start_day
          1,1,0
          2,1,0
          3,1,0
          4,1,0
          5,1,0
          6,1,0
      - input: source('evimart', 'drugs')
        format: csv
        rows: |
          drug_key,arm
          1,treated
          2,comparator
          3,other
      - input: ref('int_claims__fills')
        format: csv
        rows: |
          patient_key,drug_key,fill_day,is_excluded_prescriber
          1,1,-365,false
          2,1,-366,false
          2,2,-1,false
          3,1,0,true
          4,1,1,true
          4,2,0,true
      - input: ref('int_cohort__observation_periods')
        format: csv
        rows: |
          patient_key,benefit,start_day,end_day
          1,any,-365,365
          2,any,-365,365
          3,any,-365,365
          4,any,-365,365
          5,any,-364,365
          6,any,-365,364
      - input: ref('int_cohort__patients')
        format: csv
        rows: |
          patient_key
          1
          2
          3
          4
          5
          6
      - input: ref('int_cohort__drug_users')
        rows: []
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          washout_days,washout_of,days_before,days_after,eligible_share,lookback_coverage
          365,index_drug,365,365,0.8,any
    expect:
      format: csv
      rows: |
        patient_key,failed_rule
        1,washout
        2,
        3,prescriber
        4,
        5,data
        6,data

  - name: continuous_observation
    description: >
      With no rule on months, day 0 and the year before must be in one period (1, 2), whose
      medical part ends follow-up (1). This washout is of every study drug (3).
    model: int_cohort__candidates
    given:
      - input: ref('int_claims__eras')
        format: csv
        rows: |
          patient_key,drug_key,start_day
          1,1,0
          2,1,0
          3,1,0
      - input: source('evimart', 'drugs')
        format: csv
        rows: |
          drug_key,arm
          1,treated
          2,comparator
          3,other
      - input: ref('int_claims__fills')
        format: csv
        rows: |
          patient_key,drug_key,fill_day,days_supply
          3,2,-365,30
      - input: ref('int_cohort__observation_periods')
        format: csv
        rows: |
          patient_key,benefit,start_day,end_day
          1,any,-365,90
          1,medical,-365,40
          1,medical,42,90
          1,pharmacy,-365,90
          2,any,-900,-366
          2,any,-364,90
      - input: ref('int_cohort__patients')
        format: csv
        rows: |
          patient_key
          1
          2
          3
      - input: ref('int_cohort__drug_users')
        rows: []
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          washout_days,washout_of,days_before,days_after,eligible_share,lookback_coverage
          365,study_drugs,365,0,0,both
    expect:
      format: csv
      rows: |
        patient_key,failed_rule,medical_days
        1,,40
        2,data,
        3,washout,
