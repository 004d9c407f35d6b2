models:
  - name: int_claims__activity
    description: >
      One row per patient id and kind of row, with the number and date range of those rows.
  - name: int_claims__errors
    description: One row per error in the extract that stops the study.
  - name: int_claims__id_errors
    description: One row per table that spells ids otherwise, or lacks a range of them.
  - name: int_claims__code_errors
    description: One row per table with codes or settings that can't be read.
  - name: int_claims__drug_errors
    description: One row per sign that fills of a study drug go unmatched.
  - name: int_claims__synonym_errors
    description: One row per list of drugs that lacks a brand name which the fills use.
  - name: int_claims__date_errors
    description: One row per table whose claims are dated only by month or quarter.
  - name: int_claims__rules
    description: >
      One row of the design's windows and thresholds, and of what the extract supports. It fails on
      any error in the extract or the design.
  - name: int_claims__start_days
    description: One row, with the day on which claims start, overall and by benefit, if cut.
  - name: int_claims__end_cluster
    description: One row, with the day on which claims were cut off, if coverage hides that.
  - name: int_claims__findings
    description: One row per data quality finding and kind of row, with its count.
  - name: int_claims__unmatched_drugs
    description: One row per drug name that resembles a study drug but matches none.
    data_tests:
      - unique: { arguments: { column_name: "drug_name" } }
  - name: int_claims__data_quality
    description: One row per finding about one kind of row in one input table.
  - name: int_claims__end_days
    description: One row, with the last day that claims were recorded, overall and by benefit.
  - name: int_claims__design_errors
    description: One row per part of the design that the extract can't support.
