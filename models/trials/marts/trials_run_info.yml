models:
  - name: trials_run_info
    config: { alias: run_info }
    description: What it takes to repeat the run. One row per version, setting or input file.
    columns:
      - name: kind
        data_type: varchar
        description: run, version, setting, input, or saved for the keys that the next run starts from.
      - name: name
        data_type: varchar
        description: The package, the key or the file. The setting `simulated` marks made-up data.
      - name: value
        data_type: varchar
        description: The version, the setting's value or the file's SHA-256 hash.
