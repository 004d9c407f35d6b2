models:
  - name: responders_score_terms
    config: { alias: score_terms }
    description: >-
      The terms of each score. One row per method and term; a method that selects nothing has none.
    data_tests:
      - unique:
          arguments: { column_name: "row(method, position)" }
          name: unique_responders_score_terms
    columns:
      - name: method
        data_type: varchar
        description: benefit, orthogonal, individual, msm or msm_likelihood.
      - name: method_label
        data_type: varchar
        description: The method in words.
      - name: position
        data_type: integer
        description: The term's position in its score, from 1.
      - name: term
        data_type: varchar
        description: The term, in the variables' own names.
      - name: label
        data_type: varchar
        description: The term in words.
      - name: coefficient
        data_type: double
        description: >-
          What a unit of the term adds to the score, in the variable's original units. Positive
          means more benefit. For benefit it is on the scale of benefit_model.link, and in the risk
          score positive means a worse outcome.
      - name: selection_share
        data_type: double
        description: >-
          The share of resamples that select the term. Null without resamples, and in the risk
          score.
      - name: points
        data_type: integer
        description: The term's line of the points card, from -10 to 10.
      - name: points_per
        data_type: double
        description: The units of the term that earn those points.
      - name: variables
        data_type: varchar[]
        description: The variables that the term reads.
      - name: sql
        data_type: varchar
        description: >-
          A DuckDB expression for the term's value, over columns named as those variables.
      - name: component
        data_type: varchar
        description: >-
          risk for the terms of the baseline risk score of benefit; otherwise effect.
      - name: patients
        data_type: bigint
        description: >-
          The patients in the cohort for whom the term holds. Null for an amount.
