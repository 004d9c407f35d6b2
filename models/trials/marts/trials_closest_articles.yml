models:
  - name: trials_closest_articles
    config: { alias: closest_articles }
    description: >
      The articles most like each one, registry entries included. One row per article and a
      neighbour.
    columns:
      - name: article_id
        data_type: varchar
        description: The article.
        data_tests:
          - relationships:
              arguments: { to: ref('trials_articles'), field: article_id }
      - name: neighbour_id
        data_type: varchar
        description: An article close to it.
      - name: rank
        data_type: integer
        description: 1 for the closest.
        data_tests: [not_null]
      - name: probability
        data_type: double
        description: >
          The model's probability that they report one trial, with registry numbers hidden from
          it.
      - name: text_similarity
        data_type: double
        description: How alike their words are, from 0 to 1.
      - name: reason
        data_type: varchar
        description: What the two share, in words.
