models:
  - name: trials_sources
    config: { alias: sources }
    description: The files of the search. One row per file, read or skipped.
    columns:
      - name: file
        data_type: varchar
        description: Its path from the output directory. In a zip archive, a.zip/b.ris.
        data_tests: [unique, not_null]
      - name: name
        data_type: varchar
        description: Its name.
      - name: format
        data_type: varchar
        description: The format that its content showed. Null if it was skipped.
      - name: records
        data_type: integer
        description: How many records it holds, damaged ones included.
      - name: damaged
        data_type: integer
        description: How many of them are damaged.
      - name: why_skipped
        data_type: varchar
        description: For a file that holds no records or repeats another, the reason.
      - name: source_type
        data_type: varchar
        description: database, register, or mixed if it has records of both.
      - name: reports
        data_type: integer
        description: How many articles its records cite.
      - name: unique_reports
        data_type: integer
        description: How many of them no other file cites.
      - name: unique_included_reports
        data_type: integer
        description: How many of those were included in screening.
      - name: title_share
        data_type: double
        description: The share of its readable records that have a title.
      - name: abstract_share
        data_type: double
        description: The share of its readable records that have an abstract.
      - name: authors_share
        data_type: double
        description: The share of its readable records that have an author.
      - name: journal_share
        data_type: double
        description: The share of its readable records that have a journal.
      - name: year_share
        data_type: double
        description: The share of its readable records that have a year.
      - name: pages_share
        data_type: double
        description: The share of its readable records that have pages.
      - name: doi_share
        data_type: double
        description: The share of its readable records that have a DOI.
      - name: pmid_share
        data_type: double
        description: The share of its readable records that have a PMID.
