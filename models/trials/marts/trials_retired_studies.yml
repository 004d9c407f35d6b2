models:
  - name: trials_retired_studies
    config: { alias: retired_studies }
    description: >
      Studies of earlier runs that were merged or have left the search. One row per study. Its id and
      label go to no other, and return if its reports form a study again.
    columns:
      - name: study_id
        data_type: integer
        description: The id that it had.
        data_tests: [unique, not_null]
      - name: label
        data_type: varchar
        description: Its default label.
      - name: merged_into_study_id
        data_type: integer
        description: The study that has most of its reports, if any is still in the search.
      - name: article_ids
        data_type: varchar[]
        description: The reports that it had.
