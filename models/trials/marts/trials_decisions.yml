models:
  - name: trials_decisions
    config: { alias: decisions }
    description: The decisions in decisions.csv when the run was made. One row per decision.
    columns:
      - name: row_number
        data_type: integer
        description: Its row in the file, below the header.
        data_tests: [unique, not_null]
      - name: article_id_a
        data_type: varchar
        description: One article, by the id that it has in this search.
      - name: article_id_b
        data_type: varchar
        description: The other article, for a decision on two.
      - name: decision
        data_type: varchar
        description: >
          same, different, not_in_study, move, primary, name, confirm, duplicate or not_duplicate.
      - name: status
        data_type: varchar
        description: >
          applied; not in this search; one article, if both ids name duplicates of one; PMID rounded
          by a spreadsheet; PMID or DOI of several articles; or awaits the next run, for a decision
          on duplicates.
      - name: note
        data_type: varchar
        description: The reviewer's note.
      - name: decided_at
        data_type: varchar
        description: When it was saved, as the file gives it.
      - name: decision_id
        data_type: varchar
        description: A hash of the row, by which it can be undone.
      - name: label
        data_type: varchar
        description: The name that a `name` decision gives.
      - name: reports
        data_type: varchar[]
        description: The reports that the study had when the decision was made.
      - name: title_a
        data_type: varchar
        description: The first article's title, as the file gives it.
      - name: title_b
        data_type: varchar
        description: The other article's title.
