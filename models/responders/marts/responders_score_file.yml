models:
  - name: responders_score_file
    config: { alias: score_file }
    description: >-
      One row: the text of score.json, which holds the scores and no patient data.
    columns:
      - name: document
        data_type: varchar
        description: >-
          JSON, as evimart score and evimart validate read it.
