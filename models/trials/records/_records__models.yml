models:
  - name: stg_exports__records
    description: >
      The normalized fields of every record in the search's files. One row per record, and one row
      with a null record_id for each file.
    columns:
      - name: record_id
        description: The record's number among all records, in the order read.
        data_tests: [unique]
      - name: status
        description: For a record read, unreadable, replaced or deleted; for a file read or skipped.
        data_tests: [not_null]

  - name: int_records__assignments
    description: The article that each readable record cites, after deduplication. One row per record.
    columns:
      - name: record_id
        description: The record.
        data_tests: [unique, not_null]
      - name: preference
        description: Its rank as a source of the article's fields, from 1.
      - name: identifiers
        description: Every identifier of the article that no other has. The first is its id.

  - name: int_records__articles
    description: >
      One row per article. Each field comes from the most preferred of its records that has it.
    columns:
      - name: article_id
        description: The most stable identifier that the article shares with no other.
        data_tests: [unique, not_null]
      - name: registry_numbers
        description: The numbers of its own trial. Empty for a review or a pooled analysis.

  - name: int_records__screening
    description: >
      The screening decisions in the search's files and in its screening files, matched to
      articles. One row per screened record.
    columns:
      - name: decision
        description: included, excluded, conflict or undecided.
        data_tests: [not_null]

  - name: int_records__screening_decisions
    description: The decision of each screened article's latest stage. One row per such article.
    columns:
      - name: article_id
        description: The article.
        data_tests: [unique, not_null]
