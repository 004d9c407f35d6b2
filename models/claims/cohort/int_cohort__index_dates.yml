unit_tests:
  - name: first_valid_candidate
    description: >
      A candidate that fails gives way to the next that does not.
    model: int_cohort__index_dates
    given:
      - input: ref('int_cohort__criteria_results')
        format: csv
        rows: |
          patient_key,index_day,failed_rule
          1,1000,washout
          1,1001,
          1,1002,
          2,1000,data
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          history_days
          365
    expect:
      format: csv
      rows: |
        member_index,patient_key,index_day
        0,1,1001
