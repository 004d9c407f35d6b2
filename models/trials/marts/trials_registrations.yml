models:
  - name: trials_registrations
    config: { alias: registrations }
    description: >
      The trial numbers that articles name, which link a pooled analysis or review to each of its
      trials. One row per article and a number.
    columns:
      - name: article_id
        data_type: varchar
        description: The article.
        data_tests:
          - relationships:
              arguments: { to: ref('trials_articles'), field: article_id }
      - name: registry
        data_type: varchar
        description: The registry's name.
      - name: number
        data_type: varchar
        description: The number, in its canonical spelling.
        data_tests: [not_null]
      - name: url
        data_type: varchar
        description: The trial's page in a registry.
      - name: is_own
        data_type: boolean
        description: False if the article only pools or reviews this trial.
      - name: trial_cluster_id
        data_type: integer
        description: The group of the trial with this number, if the search has one.
