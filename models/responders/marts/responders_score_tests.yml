models:
  - name: responders_score_tests
    config: { alias: score_tests }
    description: The tests of each score, and its verdict. One row per method.
    columns:
      - name: method
        data_type: varchar
        description: benefit, orthogonal, individual, msm or msm_likelihood.
        data_tests: [unique, not_null]
      - name: method_label
        data_type: varchar
        description: The method in words.
      - name: is_recommended
        data_type: boolean
        description: Whether the study's verdict is about this score.
      - name: terms
        data_type: integer
        description: The number of its terms.
      - name: p_value
        data_type: double
        description: >-
          The test that the verdict rests on: with cross-fitting the combined one-sided test, and
          otherwise split_p_value. 1 for a constant score; null if the test set is too small.
      - name: weighted_p_value
        data_type: double
        description: The paper's own version of split_p_value, in the weighted model.
      - name: is_validated
        data_type: boolean
        description: >-
          Benefit rises with the score with a p-value below 0.05, the study passes its gates, the
          score's groups are balanced, and any agreement is at least 0.5.
      - name: are_groups_balanced
        data_type: boolean
        description: Whether the arms are alike within each of the score's groups.
      - name: verdict
        data_type: varchar
        description: The result, as a sentence.
      - name: slope
        data_type: double
        description: >-
          The rise in benefit for each unit of score, in the test set. 1 is perfect calibration.
      - name: slope_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: slope_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: targeting_area
        data_type: double
        description: >-
          The mean benefit in the top q less that in all, averaged over q, as a difference in
          outcome.
      - name: targeting_area_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: targeting_area_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: cutoff
        data_type: double
        description: >-
          Treat at or above this score, as chosen on the training set. Null if it is best to treat
          everyone or nobody. For benefit it is a predicted gain of 0.
      - name: share_treated
        data_type: double
        description: The share of test patients that this rule treats.
      - name: gain_over_treating_all
        data_type: double
        description: How much better the mean outcome is under the rule than with everyone treated.
      - name: gain_over_treating_all_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: gain_over_treating_all_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: gain_over_treating_none
        data_type: double
        description: The same against everyone on the comparator.
      - name: gain_over_treating_none_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: gain_over_treating_none_high
        data_type: double
        description: The upper end of its 95% confidence interval.
      - name: intercept
        data_type: double
        description: >-
          The predicted effect is summary.direction times the sum of this and the score,
          exponentiated for any ratio.
      - name: sql
        data_type: varchar
        description: >-
          A DuckDB expression that scores new patients, over columns named as in variables. It is
          null for a value that it cannot read or a level that the study did not see.
      - name: measure
        data_type: varchar
        description: >-
          The scale of the score and its effects: summary.measure, but always difference for
          benefit.
      - name: scale_label
        data_type: varchar
        description: >-
          The benefit that the score ranks by, in words.
      - name: validation
        data_type: varchar
        description: >-
          What the verdict rests on: cross_fitting, single_split, or external for a frozen score.
      - name: repeats
        data_type: integer
        description: >-
          The number of repeats of cross-fitting.
      - name: stability
        data_type: double
        description: >-
          The share of those repeats that alone give the same result as the combined test.
      - name: agreement
        data_type: double
        description: >-
          The correlation of the published score with the mean of the cross-fitted predictions.
      - name: split_p_value
        data_type: double
        description: >-
          The two-sided test of treatment times score in the test set, by the study's estimator.
      - name: relative_p_value
        data_type: double
        description: >-
          For benefit, the cross-fitted test that the effect also varies on the scale of its effect
          score.
      - name: cutoff_points
        data_type: double
        description: >-
          The total on the points card from which to treat. Null for benefit, whose rule is read
          from benefit_table.
      - name: central_score
        data_type: double
        description: >-
          The score at which the test set's calibration line is most precise. At a score s the line
          is central_benefit + slope * (s - central_score), and the two terms' variances add.
      - name: central_benefit
        data_type: double
        description: The line's benefit at central_score, on the log scale for any ratio.
      - name: central_benefit_low
        data_type: double
        description: The lower end of its 95% confidence interval.
      - name: central_benefit_high
        data_type: double
        description: The upper end of its 95% confidence interval.
