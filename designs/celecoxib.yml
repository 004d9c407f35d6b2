# Do new users of celecoxib bleed less than new users of diclofenac? After The Book of OHDSI.
# Day 0 is the index date, and ranges of days include both ends. A rule set to 0 or [] is off.
name: Celecoxib against diclofenac

# A fill is of a drug when its name holds the ingredient or one of `names` as a whole word, or
# when its code is one of the ids.
treated:
  label: Celecoxib
  drugs:
    celecoxib: {names: [Celebrex, Elyxyb], rxnorm: 140587, omop: 1118084}
comparator:
  label: Diclofenac
  drugs:
    diclofenac: {names: [Voltaren, Cataflam, Arthrotec, Zipsor, Zorvolex], rxnorm: 3355, omop: 1124300}
# A product with one of these words in its name is not a study drug.
ignore_names: [gel, topical, patch, transdermal, cream, ophthalmic, ophth, eye]
# drug_map: ndc.csv  # columns `code` and `drug`, for claims that hold NDCs

index:
  washout_days: 365  # no fill in these days before day 0...
  washout_of: arms  # ...of either of the arms, or only of the index_drug
  days_before: 365  # of medical and pharmacy data

outcome:
  kind: diagnosis  # or hospitalization, regimen_change
  label: No gastrointestinal bleed  # success, in words
  codes: {icd9: 578, icd10: K92.0-K92.2, omop: 192671}  # prefixes, and concepts with descendants
  first_day: 1
  # horizon: 365  # without one, follow-up runs to the end of the patient's data
  washout_days: 0  # 30 by default; excludes those with the outcome in these days or on day 0

variables:
  baseline_days: 365  # days -365 to 0, without the study drugs of day 0
  recent_days: 30  # the "previous month"
  # The all_ families give a variable to each code that at least min_share of the cohort has.
  # ever_diagnoses does so over all the time up to day 0: an old ulcer still sways a prescriber.
  families:
    [age, sex, payer, state, specialty, all_diagnoses, all_drugs, all_procedures, ever_diagnoses]
  min_share: 0.01
  lists:  # a built-in list's name, or the path of your own table
    - {file: charlson, family: Charlson comorbidities, score: Charlson index}
    - {file: activity, family: Activity}
    - {file: hospital, family: Hospital encounters, recent: true}
