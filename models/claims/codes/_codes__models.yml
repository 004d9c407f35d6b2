models:
  - name: int_claims__codes
    description: One row per distinct coding of a claim, normalized, with its number of claims.
    data_tests:
      - unique: { arguments: { column_name: "code_key" } }
  - name: int_claims__code_terms
    description: One row per code and a term that would match it.
  - name: int_claims__code_matches
    description: One row per code and a code list that matches it.
    data_tests:
      - unique: { arguments: { column_name: "(code_key, list_key)" } }
  - name: int_claims__specialties
    description: One row per spelling of a specialty.
    data_tests:
      - unique: { arguments: { column_name: "specialty" } }
  - name: int_claims__source_codes
    description: One row per distinct coding of a claim, with its concepts and its kind.
  - name: int_claims__list_concepts
    description: One row per code list and an OMOP concept in it.
