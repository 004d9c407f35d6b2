# The Python models that depend on the groups run the SQL in python/evimart/trials/studies/sql,
# which the dashboard also runs after each decision.
models:
  - name: int_studies__notice_targets
    description: One row per notice, such as an erratum, and an article that it is about.
  - name: int_studies__previous_results
    description: One row per report of a study in the results that this run replaces.
  - name: int_studies__previous_reports
    description: The same, each matched by its identifiers to the articles of this run.
  - name: int_studies__names
    description: One row per article, with the trial names and conditions that it gives.
  - name: int_studies__articles
    description: One row per article, with what the grouping rules and study summaries need.
    columns:
      - name: article_id
        data_tests: [unique, not_null]
  - name: int_studies__decisions
    description: One row per decision in decisions.csv, in the articles' current ids.
  - name: int_studies__groups
    description: One row per article, with its group and the joins that made it.
  - name: int_studies__summaries
    description: One row per group, with its primary report.
  - name: int_studies__register
    description: One row per current or retired study, with the id and label that it keeps.
    columns:
      - name: study_id
        data_tests: [unique, not_null]
  - name: int_studies__links
    description: One row per join within a group, with its reason.
  - name: int_studies__registrations
    description: One row per article and a registry number that it names.
  - name: int_studies__review_queue
    description: One row per question for the reviewer.
  - name: int_studies__counts
    description: One row per PRISMA count that depends on the groups.
