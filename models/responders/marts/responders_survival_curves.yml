models:
  - name: responders_survival_curves
    config: { alias: survival_curves }
    description: >-
      Weighted curves of one minus the cumulative incidence of failure, if the study has a time: up
      to a horizon that the study or design sets, else to each arm's last follow-up. One row a
      method, score group, arm and time.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, score_group, treated, time)" }
          name: unique_responders_survival_curves
    columns:
      - name: population
        data_type: varchar
        description: all for the whole cohort, test for a score's groups.
      - name: method
        data_type: varchar
        description: The score that the group is of. Null for the whole cohort.
      - name: side
        data_type: varchar
        description: top, bottom or all.
      - name: percent
        data_type: integer
        description: >-
          The share of test patients asked for: 20, 50 or 100.
      - name: score_group
        data_type: varchar
        description: The group in words, such as Top 20%.
      - name: treated
        data_type: integer
        description: 1 for the treated arm, 0 for the comparator.
      - name: arm
        data_type: varchar
        description: The arm in words.
      - name: time
        data_type: double
        description: The time, from 0. Draw the curve as steps.
      - name: survival
        data_type: double
        description: The share still free of the outcome event.
      - name: ci_low
        data_type: double
        description: The lower end of the pointwise 95% band, valid under weighting.
      - name: ci_high
        data_type: double
        description: The upper end of the band.
      - name: at_risk
        data_type: bigint
        description: Patients still followed, counted and not weighted.
