models:
  - name: int_linkage__articles
    description: >
      One row per article, numbered from 0, with registry numbers removed from its text and kept as
      labels. Training adds variants of each search with fields hidden.
  - name: int_linkage__cached_extracts
    description: >
      One row per article that is unchanged since the last full run, with that run's extracts. Empty
      unless this run is an incremental update.
  - name: int_linkage__cached_pairs
    description: One row per explained pair of the last full run whose articles are both unchanged.
  - name: int_linkage__baseline
    description: >
      One row, with the number of articles changed since the last full run. In a full run, this
      model stores the tables that an incremental update starts from.
  - name: int_linkage__extracts
    description: One row per article, with its words, acronyms, facts and traits.
  - name: int_linkage__first_pass
    description: One row, with the JSON of the first pass as adapted to this search.
  - name: int_linkage__texts
    description: One row per article that is not cached, with its title and abstract in one spelling.
  - name: int_linkage__words
    description: One row per article, with the stemmed and hashed words of its title and text.
  - name: int_linkage__authors
    description: One row per article and an author, with a key that ignores the name's format.
  - name: int_linkage__acronyms
    description: One row per article, with its acronyms and the words that stand where a name does.
  - name: int_linkage__names
    description: One row per article, with the trial names that the search as a whole establishes.
  - name: int_linkage__facts
    description: One row per article, with its sample sizes, dates, doses, drugs and other facts.
  - name: int_linkage__traits
    description: One row per article, with the treatments, population and design that it names.
  - name: int_linkage__terms
    description: One row per article, with the hashed terms and key terms of each field.
  - name: int_linkage__candidates
    description: One row per pair of articles worth scoring, with the overlap of each field.
  - name: int_linkage__pair_authors
    description: One row per candidate pair that shares authors.
  - name: int_linkage__pair_colleagues
    description: One row per pair of articles that share authors with the same third articles.
  - name: int_linkage__pair_features
    description: One row per candidate pair, with the default model's features.
  - name: int_linkage__aggregator_features
    description: >
      One row per candidate pair, with the paper's features. Empty unless that model is used or
      trained.
  - name: int_linkage__probabilities
    description: One row per candidate pair, with its probability after each pass.
  - name: int_linkage__model_file
    description: One row, with the JSON of the linkage model in use.
  - name: int_linkage__explained_pairs
    description: One row per pair of articles that may report the same trial, with the reason.
    columns:
      - name: probability
        data_tests: [not_null]
      - name: reason
        data_tests: [not_null]
  - name: int_linkage__gate_cues
    description: One row per article, with the words of method that it uses.
  - name: int_linkage__gate
    description: One row per article, with the probability that it reports a trial.
    columns:
      - name: article_id
        data_tests: [unique, not_null]
      - name: trial_probability
        data_tests: [not_null]
