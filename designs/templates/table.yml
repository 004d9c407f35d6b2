# Run with `evimart responders study.yml`. Paths are relative to this file.
table: patients.csv  # one row per patient
id: patient_id  # without it, the row number
treatment: arm
treated: new_drug
# comparator: old_drug  # needed if there are more than two arms
outcome: relapse
success: 0  # the good value of a binary outcome; `higher` or `lower` for a numeric one
# time: days  # to the outcome event, or to censoring
covariates: [age, sex, "lab_*"]  # only what was known before treatment
