models:
  - name: responders_unmatched_drugs
    config: { alias: unmatched_drugs }
    description: >
      Drug names that were not counted as a study drug, but look like one. One row per name. To count
      one, add it to the drug's `names` in the design, or to the drug map.
    columns:
      - name: drug_name
        data_type: varchar
        description: The name, as the extract, its vocabulary or the drug map has it.
        data_tests: [unique, not_null]
      - name: looks_like
        data_type: varchar
        description: The study drug that it resembles.
      - name: is_ignored
        data_type: boolean
        description: True if the name does match, and the design's ignore_names left it out.
      - name: row_count
        data_type: bigint
        description: The number of pharmacy claims with this name.
