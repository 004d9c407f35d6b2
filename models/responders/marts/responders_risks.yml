models:
  - name: responders_risks
    config: { alias: risks }
    description: >-
      Each arm's risk of the outcome event and of death, whatever the death strategy, if the outcome
      is binary. One row per cause.
    data_tests:
      - unique:
          arguments: { column_name: "cause" }
          name: unique_responders_risks
    columns:
      - name: cause
        data_type: varchar
        description: event, and if the source records deaths, death and event_or_death.
      - name: label
        data_type: varchar
        description: >-
          The cause in words. From claims, death is from any cause at any time; in a patient table
          it is death without the event.
      - name: treated_patients
        data_type: bigint
        description: Patients with a recorded outcome in the treated arm.
      - name: treated_events
        data_type: bigint
        description: Those with the cause, over the follow-up that the hazard ratio uses.
      - name: treated_person_time
        data_type: double
        description: The arm's time at risk over that follow-up, in the units of time.
      - name: treated_risk
        data_type: double
        description: >-
          The weighted cumulative incidence at the horizon (Aalen-Johansen), or without a time the
          weighted share.
      - name: treated_risk_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: treated_risk_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: comparator_patients
        data_type: bigint
        description: Patients with a recorded outcome in the comparator arm.
      - name: comparator_events
        data_type: bigint
        description: Those with the cause, over the follow-up that the hazard ratio uses.
      - name: comparator_person_time
        data_type: double
        description: The arm's time at risk over that follow-up, in the units of time.
      - name: comparator_risk
        data_type: double
        description: >-
          The weighted cumulative incidence at the horizon (Aalen-Johansen), or without a time the
          weighted share.
      - name: comparator_risk_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: comparator_risk_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: hazard_ratio
        data_type: double
        description: The weighted cause-specific hazard ratio, treated over comparator.
      - name: hazard_ratio_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: hazard_ratio_high
        data_type: double
        description: The upper end of its 95% confidence interval.
