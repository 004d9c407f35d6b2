models:
  - name: trials_articles
    config: { alias: articles }
    description: >
      The citations of the search, less duplicates, with their trials. One row per article.
    columns:
      - name: article_id
        data_type: varchar
        description: >
          Its PMID, DOI or registry number, else a hash of its citation, after a prefix that says
          which.
        data_tests: [unique, not_null]
      - name: cluster_id
        data_type: integer
        description: Its group. Articles of one trial share it, and an article alone has its own.
        data_tests: [not_null]
      - name: pmid
        data_type: varchar
        description: PubMed identifier.
      - name: doi
        data_type: varchar
        description: DOI, in lower case.
      - name: title
        data_type: varchar
        description: Title.
      - name: authors
        data_type: varchar[]
        description: People in order, as `Surname, Given names` where the source lets one tell.
      - name: group_authors
        data_type: varchar[]
        description: Study groups and other bodies among the authors.
      - name: journal
        data_type: varchar
        description: Journal, meeting or book.
      - name: year
        data_type: integer
        description: Year of publication.
      - name: volume
        data_type: varchar
        description: Volume.
      - name: issue
        data_type: varchar
        description: Issue.
      - name: pages
        data_type: varchar
        description: Pages or article number.
      - name: abstract
        data_type: varchar
        description: Abstract.
      - name: url
        data_type: varchar
        description: A web address that the export gave.
      - name: affiliations
        data_type: varchar[]
        description: The authors' affiliations.
      - name: grants
        data_type: varchar[]
        description: Grant numbers.
      - name: mesh
        data_type: varchar[]
        description: MeSH headings, without qualifiers.
      - name: keywords
        data_type: varchar[]
        description: Keywords.
      - name: publication_types
        data_type: varchar[]
        description: Publication types, as the database gave them.
      - name: kind
        data_type: varchar
        description: >
          article, conference_abstract, preprint, registry_entry, review, comment, erratum,
          retraction or expression_of_concern.
        data_tests: [not_null]
      - name: kind_label
        data_type: varchar
        description: The kind in words.
      - name: registry_numbers
        data_type: varchar[]
        description: >
          The numbers of the article's own trial. Empty for a review or a pooled analysis.
      - name: named_numbers
        data_type: varchar[]
        description: Every trial number that it names.
      - name: registrations
        data_type: struct(registry varchar, number varchar, url varchar)[]
        description: The same, each with its registry and address.
      - name: is_pooled
        data_type: boolean
        description: Whether it names several trials, and so belongs to none of them.
      - name: is_retracted
        data_type: boolean
        description: Whether its record, or a notice in the search, says that it was retracted.
      - name: corrects_article_id
        data_type: varchar
        description: For a notice, the article that it is about, if the search has it.
      - name: trial_probability
        data_type: double
        description: The probability that it reports a trial.
      - name: is_set_aside
        data_type: boolean
        description: Whether it was left ungrouped for falling below `min_trial_probability`.
      - name: sources
        data_type: varchar[]
        description: The names of the files that cite it.
      - name: records
        data_type: integer
        description: How many records cite it.
      - name: identifiers
        data_type: varchar[]
        description: Every id by which a decision can name it, starting with article_id.
      - name: article_number
        data_type: integer
        description: Its position in order of article_id. A group's least is its cluster_id.
        data_tests: [unique, not_null]
      - name: neighbourhood_id
        data_type: integer
        description: >
          Shared by the articles that rules and the model could put together. A decision regroups
          only these.
      - name: study_id
        data_type: integer
        description: Its study, by an id that later runs into the same directory keep.
      - name: is_confirmed
        data_type: boolean
        description: Whether a reviewer confirmed that it belongs to its study.
      - name: reference_type
        data_type: varchar
        description: >
          Its RIS type, such as JOUR, ABST, CHAP, THES, UNPB or, for a registry entry, ELEC.
      - name: screening_decision
        data_type: varchar
        description: >
          included, excluded, conflict or undecided, at its latest stage. Null if it is in no
          screening export.
      - name: screening_stage
        data_type: varchar
        description: title_abstract or full_text. Null if the export does not say.
      - name: exclusion_reason
        data_type: varchar
        description: The reason that screening gave.
      - name: version_of_article_id
        data_type: varchar
        description: An article that PubMed links to it as an update or a republication.
      - name: trial_names
        data_type: varchar[]
        description: The trial names that its title, abstract or group authors give.
      - name: trial_series
        data_type: varchar[]
        description: >
          Its own numbered names, as a series and a number, such as `SELECT 2`. The model joins no
          two numbers of one series.
      - name: conditions
        data_type: varchar[]
        description: >
          The broad conditions that it names, if its title names one. The model joins reports on
          different conditions only at a probability of 0.5 or more.
      - name: is_secondary_analysis
        data_type: boolean
        description: >
          Whether its title or abstract marks a follow-up, subgroup or other secondary analysis.
      - name: centrality
        data_type: double
        description: >
          Its mean probability with the reports of its study, counting itself as 1. A low value
          marks a report that may not belong.
      - name: mentions_platform_trial
        data_type: boolean
        description: >
          Whether its title or abstract names a platform, umbrella, basket or multi-arm multi-stage
          design, or a master protocol. False for a review.
