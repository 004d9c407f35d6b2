models:
  - name: trials_links
    config: { alias: links }
    description: Why each group holds together. One row per link; a group of n articles has n - 1.
    columns:
      - name: cluster_id
        data_type: integer
        description: The group.
        data_tests:
          - relationships:
              arguments: { to: ref('trials_trials'), field: cluster_id }
      - name: article_id_a
        data_type: varchar
        description: The article with the lesser id.
      - name: article_id_b
        data_type: varchar
        description: The other article.
      - name: basis
        data_type: varchar
        description: >
          reviewer, registry number, notice, version, model, or indirect: through a report that has
          left the group.
        data_tests: [not_null]
      - name: probability
        data_type: double
        description: The model's probability for the pair, if it scored it.
      - name: reason
        data_type: varchar
        description: Why they are linked, in words.
