models:
  - name: responders_design_windows
    config: { alias: design_windows }
    description: >
      The windows of the design. One row per criterion, washout, baseline or follow-up.
    columns:
      - name: position
        data_type: integer
        description: The order in the design diagram, from 0.
      - name: kind
        data_type: varchar
        description: criterion, washout, covariates or follow_up.
      - name: label
        data_type: varchar
        description: The rule.
      - name: start_day
        data_type: integer
        description: The first day, counted from day 0; null if unbounded.
      - name: end_day
        data_type: integer
        description: The last day; null if unbounded.
