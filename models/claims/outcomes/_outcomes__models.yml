models:
  - name: int_cohort__outcome_causes
    description: One row per member with the primary outcome event, with the claim or drug behind it.
  - name: int_cohort__outcome_definitions
    description: >
      One row per outcome, with its role, measure and horizon, and the benefit whose risk window
      applies.
    data_tests:
      - unique: { arguments: { column_name: "outcome" } }
  - name: int_cohort__outcomes
    description: >
      One row per outcome, member and event day, counted from day 0 and cut at no window or horizon.
      A first_event outcome has only its first. A row with is_prior marks a member who is not at
      risk.
    data_tests:
      - unique: { arguments: { column_name: "(outcome_key, member_index, event_day)" } }
  - name: int_cohort__risk_windows
    description: >
      One row per follow-up strategy, benefit and member, with the last day at risk and the reason. No
      horizon applies.
    data_tests:
      - unique: { arguments: { column_name: "(follow_up, benefit, member_index)" } }
  - name: int_cohort__primary_outcomes
    description: >
      One row per member, with the time to the primary outcome under the design's follow-up and
      horizon.
    data_tests:
      - unique: { arguments: { column_name: "member_index" } }
  - name: int_cohort__timeline
    description: One row per fill, era, index date or end of follow-up of a member.
  - name: int_cohort__treatment_ends
    description: One row per on-treatment follow-up and member, with the end of treatment.
