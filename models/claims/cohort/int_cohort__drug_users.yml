unit_tests:
  - name: pharmacy_and_specific_drug
    description: >
      Drug 2 is like gabapentin: alone it needs a confirming prescriber. A reversed fill is no
      help.
    model: int_cohort__drug_users
    given:
      - input: ref('int_claims__fills')
        format: csv
        rows: |
          fill_day,patient_key,drug_key,is_stable_pharmacy,is_confirming_prescriber,reversed_day
          0,1,1,true,false,
          0,2,1,false,false,
          0,3,2,true,false,
          0,3,1,true,false,5
          0,4,2,true,true,
      - input: source('evimart', 'drugs')
        format: csv
        rows: |
          drug_key,is_nonspecific
          1,false
          2,true
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          has_pharmacy_id,has_specialty,pharmacy_stability,needs_specialist
          true,true,0.8,true
    expect:
      format: csv
      rows: |
        patient_key,failed_rule
        1,
        2,stable_pharmacy
        3,specific_drug
        4,

  - name: rules_without_their_columns
    description: >
      A rule whose column the extract lacks removes nobody.
    model: int_cohort__drug_users
    given:
      - input: ref('int_claims__fills')
        format: csv
        rows: |
          fill_day,patient_key,drug_key,is_stable_pharmacy,is_confirming_prescriber
          0,1,2,false,false
      - input: source('evimart', 'drugs')
        format: csv
        rows: |
          drug_key,is_nonspecific
          1,false
          2,true
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          has_pharmacy_id,has_specialty,pharmacy_stability,needs_specialist
          false,false,0.8,true
    expect:
      format: csv
      rows: |
        patient_key,failed_rule
        1,
