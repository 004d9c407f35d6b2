models:
  - name: trials_pairs
    config: { alias: pairs }
    description: >
      Pairs of articles that may report one trial. One row per pair; those of negligible probability
      are left out.
    columns:
      - name: article_id_a
        data_type: varchar
        description: The article with the lesser id.
        data_tests:
          - relationships:
              arguments: { to: ref('trials_articles'), field: article_id }
      - name: article_id_b
        data_type: varchar
        description: The other article.
        data_tests:
          - relationships:
              arguments: { to: ref('trials_articles'), field: article_id }
      - name: probability
        data_type: double
        description: >
          The model's probability that they report one trial, with registry numbers hidden from
          it.
        data_tests: [not_null]
      - name: reason
        data_type: varchar
        description: What the two share, in words.
