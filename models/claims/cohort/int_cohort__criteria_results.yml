unit_tests:
  - name: regimen_outcome
    description: >
      A change on day 30 excludes the candidate, and a later one does not.
      Half of 365 days is 183.
    model: int_cohort__criteria_results
    given:
      - input: ref('int_cohort__candidates')
        format: csv
        rows: |
          patient_key,patient_id,index_day,pharmacy_days
          1,1,0,500
          2,2,0,500
          3,3,0,500
          4,4,0,500
          5,5,0,500
          6,6,0,500
      - input: ref('int_cohort__regimens')
        format: csv
        rows: |
          patient_key,index_day,change_day,days_treated
          1,0,30,365
          2,0,31,365
          3,0,365,365
          4,0,366,365
          5,0,,183
          6,0,,182
      - input: ref('int_cohort__eligibility')
        rows: []
      - input: ref('int_cohort__events')
        rows: []
      - input: ref('int_cohort__patients')
        rows: []
      - input: source('evimart', 'conditions')
        rows: []
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          unchanged_days,treated_share,treated_days
          30,0.5,365
    expect:
      format: csv
      rows: |
        patient_key,failed_rule
        1,unchanged
        2,
        3,
        4,
        5,
        6,treated_days
