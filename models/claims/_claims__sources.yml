sources:
  - name: evimart
    schema: "{{ target.schema if target.type == 'spark' else 'evimart_input' }}"
    description: The design and the user's maps as tables, which int_claims__inputs creates.
    tables:
      - name: rules
        description: One row of the design's labels, windows and thresholds.
      - name: steps
        description: The cohort rules that are on, in order.
      - name: checks
        description: The checks that a study can skip, whether it does, and the sentence that says how.
      - name: findings
        description: The status and wording of each finding about the quality of the data.
      - name: drugs
        description: The study drugs and their arms. A drug_key is also a list_key.
      - name: outcomes
        description: The definition of each outcome.
      - name: lists
        description: Each code list and its role (drug, diagnosis, criterion, outcome, variable or lab_variable).
      - name: terms
        description: The codes, prefixes and names of each list.
      - name: unlisted_names
        description: Other names of each list's drugs, which the design lacks.
      - name: phrases
        description: Words to look for in the names of drugs and specialties.
      - name: families
        description: The built-in families of variables that are on.
      - name: code_families
        description: Of those, the ones that give each code a variable, and their windows.
      - name: labels
        description: The labels of the variables whose names are known in advance.
      - name: list_variables
        description: The variables that come from code lists.
      - name: score_weights
        description: The members and weights of each summary score.
      - name: origins
        description: The user's table that each kind of row comes from.
      - name: concepts
        description: The OMOP concepts that each list includes or excludes.
      - name: unit_conversions
        description: The factor and addend from each unit to a list's unit.
      - name: conditions
        description: The conditions of each criterion, any one of which meets it.
      - name: follow_ups
        description: The follow-up strategies of the design and of the named analyses.
      - name: requirements
        description: The kinds of data, one of which a part of the design needs.
      - name: revision_checks
        description: The criteria and outcomes that have codes of only one ICD revision.
      - name: lab_variables
        description: The covariates that are lab values, and their windows.
      - name: required_variables
        description: The covariates that are kept however rare they are.
      - name: code_sets
        description: The codes of each drug, criterion and outcome, as text.
      - name: design_windows
        description: The windows of the design diagram.
      - name: code_names
        description: The user's names for diagnosis and procedure codes.
      - name: drug_map
        description: The user's names for drug codes.
      - name: specialty_map
        description: The user's specialties of NPIs.
