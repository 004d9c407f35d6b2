models:
  - name: study_settings
    description: >
      One row: the validated study, as JSON. Without the var `study`, it is the simulated demo's.
  - name: study_record
    description: One row for each version, setting and input file that decides the study's results.
