models:
  - name: trials_changes
    config: { alias: changes }
    description: >
      What this run added, removed or moved, against the previous run into the same directory. One
      row a change; none on a first run.
    columns:
      - name: change
        data_type: varchar
        description: >
          Of a report: new_report, removed_report or moved_report. Of a study: new_study,
          removed_study, merge (the previous study lost its id) or split (it kept it).
        data_tests: [not_null]
      - name: article_id
        data_type: varchar
        description: The report, for a change to one.
      - name: title
        data_type: varchar
        description: The title of the report, or of a report of the study.
      - name: study_id
        data_type: integer
        description: The study now. Null for what was removed.
      - name: label
        data_type: varchar
        description: Its label.
      - name: previous_study_id
        data_type: integer
        description: The study in the previous run. Null for what is new.
      - name: previous_label
        data_type: varchar
        description: Its label then.
