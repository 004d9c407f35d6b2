models:
  - name: trials_records
    config: { alias: records }
    description: What became of everything in the files. One row per record.
    columns:
      - name: record_id
        data_type: integer
        description: Its number among all records, in the order read.
        data_tests: [unique, not_null]
      - name: file
        data_type: varchar
        description: The file, as in trials.sources.
      - name: position
        data_type: integer
        description: Its number among the file's records, from 1.
      - name: line
        data_type: integer
        description: The line on which it starts. Null in a table.
      - name: status
        data_type: varchar
        description: >
          read, duplicate, unreadable, or replaced or deleted by a later record of PubMed XML.
          Or screening: a screening tool's copy of a record of the search, which no count includes.
        data_tests: [not_null]
      - name: article_id
        data_type: varchar
        description: The article that it cites. Null if it is unreadable, replaced or deleted.
        data_tests:
          - relationships:
              arguments: { to: ref('trials_articles'), field: article_id }
      - name: matched_by
        data_type: varchar
        description: >
          What showed a duplicate to be one, among PMID, DOI, registry number, citation and
          reviewer.
      - name: problem
        data_type: varchar
        description: What is wrong with a damaged record, whether or not it could be read.
      - name: title
        data_type: varchar
        description: The title in this record.
      - name: pmid
        data_type: varchar
        description: The PMID in this record.
      - name: doi
        data_type: varchar
        description: The DOI in this record.
      - name: accession
        data_type: varchar
        description: The database's own number for the record.
      - name: authors
        data_type: varchar[]
        description: The authors in this record.
      - name: journal
        data_type: varchar
        description: The journal in this record.
      - name: year
        data_type: integer
        description: The year in this record.
      - name: volume
        data_type: varchar
        description: The volume in this record.
      - name: issue
        data_type: varchar
        description: The issue in this record.
      - name: pages
        data_type: varchar
        description: The pages in this record.
      - name: record_key
        data_type: varchar
        description: A hash of its fields, by which a decision can part it from its article.
      - name: source_type
        data_type: varchar
        description: >
          register for an entry exported from a trial register, otherwise database. CENTRAL's
          copies of registry entries come from a database.
