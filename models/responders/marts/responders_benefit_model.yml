models:
  - name: responders_benefit_model
    config: { alias: benefit_model }
    description: >-
      One row: the formula from the benefit score's risk points R and effect points E to its
      predictions.
    columns:
      - name: link
        data_type: varchar
        description: >-
          The link g: logit, cloglog for a time to event, or identity or log for a numeric outcome.
      - name: risk_intercept
        data_type: double
        description: >-
          g(predicted_comparator) is risk_intercept + risk_slope R.
      - name: risk_slope
        data_type: double
        description: >-
          The change in g(predicted_comparator) for each risk point.
      - name: effect_intercept
        data_type: double
        description: >-
          g(predicted_treated) is g(predicted_comparator) + effect_intercept + effect_risk_slope R
          + effect_slope E.
      - name: effect_risk_slope
        data_type: double
        description: >-
          The change in the effect for each risk point.
      - name: effect_slope
        data_type: double
        description: >-
          The change in the effect for each effect point.
      - name: risk_points_sql
        data_type: varchar
        description: >-
          A DuckDB expression for R, over columns named as in variables.
      - name: effect_points_sql
        data_type: varchar
        description: >-
          The same for E.
      - name: comparator_sql
        data_type: varchar
        description: >-
          The same for predicted_comparator.
      - name: treated_sql
        data_type: varchar
        description: >-
          The same for predicted_treated.
      - name: gain_sql
        data_type: varchar
        description: >-
          The same for the gain, which is the score.
