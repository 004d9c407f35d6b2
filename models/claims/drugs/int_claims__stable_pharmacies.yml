unit_tests:
  - name: pharmacy_stability
    description: >
      Four of five calendar months is 80%. Day 14640 is 31 January 2010.
    model: int_claims__stable_pharmacies
    given:
      - input: ref('int_claims__claims')
        format: csv
        rows: |
          pharmacy_id,kind,claim_day
          steady,fill,14640
          steady,fill,14641
          steady,fill,14683
          steady,fill,14714
          patchy,fill,14640
          patchy,fill,14640
          patchy,fill,14683
          patchy,fill,14714
          new,fill,14730
      - input: ref('int_claims__rules')
        format: csv
        rows: |
          pharmacy_stability
          0.8
    expect:
      format: csv
      rows: |
        pharmacy_id
        steady
