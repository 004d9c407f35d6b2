models:
  - name: trials_trials
    config: { alias: trials }
    description: The studies of the search. One row per group of articles, single ones included.
    columns:
      - name: cluster_id
        data_type: integer
        description: The group, numbered anew by each run.
        data_tests: [unique, not_null]
      - name: label
        data_type: varchar
        description: >
          A reviewer's name for it, else the first author and year of its primary report when it
          was first found, or a registry number. Numbered if it repeats.
        data_tests: [unique, not_null]
      - name: title
        data_type: varchar
        description: The primary report's title.
      - name: primary_article_id
        data_type: varchar
        description: >
          The report that a reviewer chose, else the earliest full paper whose title marks no
          protocol or secondary analysis.
      - name: reports
        data_type: integer
        description: How many articles the group has.
      - name: registry_numbers
        data_type: varchar[]
        description: The trial's numbers.
      - name: first_year
        data_type: integer
        description: The year of its earliest report.
      - name: last_year
        data_type: integer
        description: The year of its latest report.
      - name: trial_probability
        data_type: double
        description: The highest probability among its articles of reporting a trial.
      - name: is_pooled
        data_type: boolean
        description: Whether the group only pools or reviews other trials.
      - name: has_retraction
        data_type: boolean
        description: Whether any of its reports was retracted.
      - name: is_set_aside
        data_type: boolean
        description: Whether all its articles fell below `min_trial_probability`.
      - name: study_id
        data_type: integer
        description: The id that the study keeps across runs into the same directory.
      - name: default_label
        data_type: varchar
        description: The label that it has unless a reviewer names it.
      - name: is_confirmed
        data_type: boolean
        description: Whether a reviewer confirmed its reports.
      - name: is_primary_chosen
        data_type: boolean
        description: Whether a reviewer chose its primary report.
      - name: has_main_results
        data_type: boolean
        description: >
          Whether any report looks like a full paper with the main results. If not, the primary
          report is only the nearest thing to one.
      - name: is_included
        data_type: boolean
        description: Whether screening included any of its reports.
      - name: has_excluded_report
        data_type: boolean
        description: Whether it is included, yet screening excluded another of its reports.
      - name: is_platform_trial
        data_type: boolean
        description: >
          Whether any report has `mentions_platform_trial`. Its reports may then give different
          comparisons, each with a main results paper of its own.
