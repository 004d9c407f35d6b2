models:
  - name: trials_prisma
    config: { alias: prisma }
    description: >
      The counts of a PRISMA 2020 flow diagram. One row per count. Records less unreadable, deleted
      and duplicate ones are reports. The stages from screened on need imported screening decisions.
    columns:
      - name: step
        data_type: integer
        description: Its position in the table.
        data_tests: [unique, not_null]
      - name: stage
        data_type: varchar
        description: >
          records, unreadable, deleted, duplicates, reports, set_aside, studies, several_reports,
          pooled, database_records, register_records, screened, excluded_screening,
          excluded_full_text, excluded_unstaged, awaiting_decision, included_reports or
          included_studies.
        data_tests: [unique, not_null]
      - name: label
        data_type: varchar
        description: The same in words.
      - name: count
        data_type: integer
        description: How many.
        data_tests: [not_null]
