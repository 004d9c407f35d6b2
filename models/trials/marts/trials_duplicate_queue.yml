models:
  - name: trials_duplicate_queue
    config: { alias: duplicate_queue }
    description: >
      Pairs of articles that may be duplicates, and that no rule or decision settles. One row a
      pair. They count as two articles until a decision merges them.
    columns:
      - name: rank
        data_type: integer
        description: Its position in the queue, the most similar first.
      - name: article_id_a
        data_type: varchar
        description: The article whose id sorts first.
      - name: article_id_b
        data_type: varchar
        description: The other article.
      - name: similarity
        data_type: double
        description: The normalized edit similarity of their titles, from 0 to 1.
      - name: reason
        data_type: varchar
        description: What keeps them apart.
