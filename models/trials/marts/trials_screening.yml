models:
  - name: trials_screening
    config: { alias: screening }
    description: >
      The imported screening decisions. One row per screened record. trials.articles has the decision
      that holds for each article.
    columns:
      - name: file
        data_type: varchar
        description: Its file, from the output directory.
      - name: position
        data_type: integer
        description: Its number among the file's records, from 1.
      - name: title
        data_type: varchar
        description: The title in this record.
      - name: article_id
        data_type: varchar
        description: Its article. Null if it matches none of the search, or several equally.
      - name: tool
        data_type: varchar
        description: Covidence, Rayyan, ASReview or Spreadsheet. Null if the record has no decision.
      - name: decision
        data_type: varchar
        description: included, excluded, conflict or undecided.
      - name: stage
        data_type: varchar
        description: title_abstract or full_text. Null if the export does not say.
      - name: reason
        data_type: varchar
        description: The reason for exclusion.
