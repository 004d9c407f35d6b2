models:
  - name: trials_review_queue
    config: { alias: review_queue }
    description: >
      Questions that no rule or decision settles, by expected gain. One row per pair of articles,
      which represent two groups, or two parts of one.
    columns:
      - name: rank
        data_type: integer
        description: 1 for the pair to look at first.
        data_tests: [unique, not_null]
      - name: article_id_a
        data_type: varchar
        description: The article with the lesser id.
      - name: article_id_b
        data_type: varchar
        description: The other article.
      - name: probability
        data_type: double
        description: >
          The model's probability that they report one trial, with registry numbers hidden from
          it.
      - name: is_grouped
        data_type: boolean
        description: Whether they are in one group now.
      - name: reason
        data_type: varchar
        description: What the two share, in words.
      - name: expected_gain
        data_type: double
        description: The expected number of missing or wrong links between the two groups or parts.
