models:
  - name: int_claims__stable_pharmacies
    description: One row per pharmacy that reports in enough calendar months.
    data_tests:
      - unique: { arguments: { column_name: "pharmacy_id" } }
  - name: int_claims__fill_rows
    description: One row per distinct claim for a study drug, whether paid, reversed or both.
  - name: int_claims__reversed_fills
    description: One row per fill of a study drug, for the patients who have a reversal.
  - name: int_claims__fills
    description: One row per fill of a study drug, with the day of its reversal, if any.
  - name: int_claims__eras
    description: One row per patient, study drug and era of continuous use.
    data_tests:
      - unique: { arguments: { column_name: "(patient_key, drug_key, start_day)" } }
