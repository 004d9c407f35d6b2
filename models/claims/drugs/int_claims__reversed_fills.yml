unit_tests:
  - name: reversals
    description: >
      A reversal cancels a fill of its own day (1), else the latest before it (2), and each
      cancels one (3). It cancels neither a later fill nor one of another supply (4).
    model: int_claims__reversed_fills
    given:
      - input: ref('int_claims__fill_rows')
        format: csv
        rows: |
          patient_key,drug_key,fill_day,days_supply,change
          1,1,10,30,1
          1,1,10,30,-1
          2,1,10,30,1
          2,1,40,30,1
          2,1,42,30,-1
          3,1,10,30,1
          3,1,40,30,1
          3,1,42,30,-1
          3,1,43,30,-1
          4,1,10,90,1
          4,1,11,30,-1
          4,1,12,30,1
          4,1,13,30,0
    expect:
      format: csv
      rows: |
        patient_key,fill_day,reversed_day
        1,10,10
        2,10,
        2,40,42
        3,10,43
        3,40,42
        4,10,
        4,12,
