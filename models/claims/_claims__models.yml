models:
  - name: int_claims__inputs
    description: >
      Creates the sources in the schema evimart_input from the design and the user's files. One row
      a file that is read.
    data_tests:
      - unique: { arguments: { column_name: "source" } }
