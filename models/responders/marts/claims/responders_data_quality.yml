models:
  - name: responders_data_quality
    config: { alias: data_quality }
    description: >
      What became of the rows of a claims extract. One row per finding about one kind of row in one
      input table. Rows read are those used plus those set aside.
    data_tests:
      - unique: { arguments: { column_name: "(content, reason)" } }
    columns:
      - name: input_table
        data_type: varchar
        description: The table of the extract.
      - name: content
        data_type: varchar
        description: What is counted, one of patients, fills, diagnoses, procedures, hospital stays or coverage spans.
      - name: status
        data_type: varchar
        description: read, used or set aside; or repaired or noted, which overlap with those.
      - name: reason
        data_type: varchar
        description: The finding, and what was done about it, in plain words.
      - name: row_count
        data_type: bigint
        description: The number of rows.
