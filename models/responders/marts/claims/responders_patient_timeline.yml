models:
  - name: responders_patient_timeline
    config: { alias: patient_timeline }
    description: >
      Each cohort patient's study drugs, from the start of baseline to the end of follow-up. One row
      a fill, era, index date, or end of follow-up.
    columns:
      - name: patient_id
        data_type: varchar
        description: The patient.
        data_tests: [not_null]
      - name: kind
        data_type: varchar
        description: fill, era, index, outcome (the event), death, or censored (follow-up ended otherwise).
      - name: drug
        data_type: varchar
        description: The ingredient; null at the end of follow-up.
      - name: arm
        data_type: varchar
        description: The drug's arm (treated, comparator or other); null at the end of follow-up.
      - name: start_date
        data_type: date
        description: The first day.
      - name: end_date
        data_type: date
        description: The last day. A fill's is before any carrying forward.
      - name: start_day
        data_type: integer
        description: start_date, in days from the index date.
      - name: end_day
        data_type: integer
        description: end_date, in days from the index date.
      - name: detail
        data_type: varchar
        description: Why follow-up ended, with the claim or drug behind an event; null for other kinds.
