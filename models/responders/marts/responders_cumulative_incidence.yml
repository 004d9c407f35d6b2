models:
  - name: responders_cumulative_incidence
    config: { alias: cumulative_incidence }
    description: >-
      Weighted Aalen-Johansen curves, if the study has a time. One row per cause, arm and time.
    data_tests:
      - unique:
          arguments: { column_name: "row(cause, treated, time)" }
          name: unique_responders_cumulative_incidence
    columns:
      - name: cause
        data_type: varchar
        description: As in risks.
      - name: treated
        data_type: integer
        description: 1 for the treated arm, 0 for the comparator.
      - name: arm
        data_type: varchar
        description: The arm in words.
      - name: time
        data_type: double
        description: The time, from 0. Draw the curve as steps.
      - name: incidence
        data_type: double
        description: >-
          The share who have had the cause, allowing for the causes that compete with it.
      - name: ci_low
        data_type: double
        description: The lower end of the pointwise 95% band, valid under weighting.
      - name: ci_high
        data_type: double
        description: The upper end of the band.
      - name: at_risk
        data_type: bigint
        description: Patients still followed, counted and not weighted.
      - name: events
        data_type: bigint
        description: Patients who have had the cause by this time, counted and not weighted.
