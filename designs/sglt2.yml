# Are new users of SGLT2 inhibitors admitted for heart failure less often than new users of DPP-4
# inhibitors? Day 0 is the index date, and windows include both ends. The code lists were written by
# a language model and have had no clinical review.
name: SGLT2 inhibitors against DPP-4 inhibitors

# A fill is of a drug when its name holds the ingredient or one of `names` as a whole word, or
# when its OMOP concept descends from `omop`.
treated:
  label: SGLT2 inhibitor
  drugs:
    canagliflozin: {names: [Invokana, Invokamet], omop: 43526465}
    dapagliflozin: {names: [Farxiga, Forxiga, Xigduo], omop: 44785829}
    empagliflozin: {names: [Jardiance, Synjardy], omop: 45774751}
    ertugliflozin: {names: [Steglatro, Segluromet], omop: 793293}
comparator:
  label: DPP-4 inhibitor
  drugs:
    alogliptin: {names: [Nesina, Kazano, Oseni, Vipidia], omop: 43013884}
    linagliptin: {names: [Tradjenta, Trajenta, Jentadueto], omop: 40239216}
    saxagliptin: {names: [Onglyza, Kombiglyze], omop: 40166035}
    sitagliptin: {names: [Januvia, Janumet, Zituvio], omop: 1580747}
# These brands hold a drug of each arm, so they end the washout and are never an index drug.
other_drugs:
  glyxambi: {names: [Qtern, Steglujan, Trijardy]}
# drug_map: ndc.csv  # columns `code` and `drug`, for claims that hold NDCs

patients:
  min_age: 18  # on day 0

index:
  start_date: 2016-10-01  # in the United States, the year before is then coded in ICD-10
  washout_days: 365  # no fill in these days before day 0...
  washout_of: study_drugs  # ...of any of the study_drugs, of either of the arms, or the index_drug
  days_before: 365  # of medical and pharmacy coverage

# Named sets of codes. A set can also be an ATLAS concept set: {concept_set: diabetes.json}.
code_sets:
  type_2_diabetes: {icd10: E11}
  heart_failure: {icd10: I50 I11.0 I13.0 I13.2}
  metformin:
    drugs: >-
      metformin Glucophage Glumetza Fortamet Riomet Actoplus Avandamet Glucovance Metaglip Janumet
      Jentadueto Kombiglyze Kazano Invokamet Xigduo Synjardy Segluromet Trijardy
    omop: 1503297

# All must hold, and each is a step of the attrition. By default one day with a claim is enough.
criteria:
  - label: Type 2 diabetes
    window: [-365, 0]
    any_of:
      - {codes: type_2_diabetes, min_days: 2}
      - {codes: {code_set: type_2_diabetes, setting: inpatient, position: primary}}
  - {label: No type 1 diabetes, codes: {icd10: E10}, window: [any, 0], max_days: 0}
  - label: No dialysis or end-stage kidney disease
    codes: {icd10: Z99.2 Z49 N18.6, procedures: 90935 90937 90945 90947 90999}
    window: [-365, 0]
    max_days: 0
  # The latest value in the window counts. Delete these two for claims without lab values.
  - label: eGFR of 30 or more
    measurement: 33914-3 62238-1 98979-8
    window: [-365, 0]
    min_value: 30
  - label: On metformin, or HbA1c of 7% or more
    window: [-365, 0]
    any_of:
      - {codes: metformin}
      - {measurement: 4548-4 59261-8, min_value: 7, unit: "%"}
  - {label: No admission in the last 30 days, codes: {claims: hospitalizations}, window: [-30, 0], max_days: 0}

outcome:
  kind: hospitalization  # a new stay, with the code in the primary position
  label: No admission for heart failure within two years  # success, in words
  codes: heart_failure
  horizon: 730

# Further outcomes on the same cohort. Each takes the horizon above unless it has its own.
outcomes:
  - {name: death, kind: death, label: Death from any cause}
  - {name: admission_or_death, any_of: [primary, death], label: Heart failure admission or death}
  - {name: genital_infection, codes: {icd10: B37.3 B37.4 N48.1 N76.0}, label: Genital infection}
  - name: emergency_visits
    label: Days with an emergency visit
    codes: {claims: visits, setting: emergency}
    measure: count
  # - {name: costs, kind: cost}  # needs the amounts paid

# Outcomes that neither drug should affect. Their estimates show the bias that remains.
negative_controls:
  - {name: ingrown_nail, codes: {icd10: L60.0}}
  - {name: impacted_earwax, codes: {icd10: H61.2}}
  - {name: bunion, codes: {icd10: M20.1 M21.61}}
  - {name: ganglion, codes: {icd10: M67.4}}
  - {name: wart, codes: {icd10: B07}}
  - {name: deviated_septum, codes: {icd10: J34.2}}
  - {name: astigmatism, codes: {icd10: H52.2}}
  - {name: seborrhoeic_keratosis, codes: {icd10: L82}}
  - {name: tennis_elbow, codes: {icd10: M77.1}}
  - {name: tinnitus, codes: {icd10: H93.1}}

follow_up: {strategy: intention_to_treat}  # or {strategy: on_treatment, grace_days: 30}

variables:  # days -365 to 0, without the study drugs of day 0
  measurements:
    - {name: egfr, label: eGFR, measurement: 33914-3 62238-1 98979-8}
    - {name: hba1c, label: HbA1c, measurement: 4548-4 59261-8, unit: "%"}
  lists:
    - {file: charlson, family: Charlson comorbidities, score: Charlson index}
