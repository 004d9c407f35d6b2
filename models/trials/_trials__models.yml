models:
  - name: search_settings
    description: One row, with the validated `search` var as JSON.
  - name: search_record
    description: One row per version, setting or input file that decided this run's results.
