# evimart.claims.layouts reads each table's `meta`.
sources:
  - name: evimart_plain
    schema: "{{ target.schema if target.type == 'spark' else 'evimart_input' }}"
    description: The user's tables in evimart's own layout, typed. Empty for a study of another layout.
    tables:
      - name: patients
        identifier: plain_patients
        description: One row per patient.
        config:
          meta:
            required: {patient_id: patient, birth_date: birth, sex: text}
            optional: {state: text, zip: text, payer: text, death_date: date}
            row_kinds: [patient]
            aliases: {death_date: [date_of_death]}
      - name: prescriptions
        identifier: plain_prescriptions
        description: One row per pharmacy claim.
        config:
          meta:
            required: {patient_id: patient, fill_date: date, drug: code, days_supply: number}
            optional: {quantity: number, prescriber_specialty: text, pharmacy_id: text}
            row_kinds: [fill]
      - name: diagnoses
        identifier: plain_diagnoses
        description: One row per diagnosis on a claim.
        config:
          meta:
            required: {patient_id: patient, service_date: date, code: code}
            optional: {code_system: text, setting: text, provider_specialty: text, position: text}
            row_kinds: [diagnosis]
      - name: procedures
        identifier: plain_procedures
        description: One row per procedure on a claim.
        config:
          meta:
            required: {patient_id: patient, service_date: date, code: code}
            is_optional: true
            row_kinds: [procedure]
            optional: {setting: text}
      - name: hospitalizations
        identifier: plain_hospitalizations
        description: One row per inpatient stay.
        config:
          meta:
            required: {patient_id: patient, admission_date: date}
            is_optional: true
            row_kinds: [stay]
            optional: {discharge_date: date}
      - name: coverage
        identifier: plain_coverage
        description: One row per span of coverage.
        config:
          meta:
            required: {patient_id: patient, start_date: date, end_date: date}
            optional: {benefit: text}
            is_optional: true
            row_kinds: [coverage]
      - name: measurements
        identifier: plain_measurements
        description: One row per lab value.
        config:
          meta:
            required: {patient_id: patient, measurement_date: date, code: code, value: result}
            optional: {unit: text}
            is_optional: true
            feature: measurements
            row_kinds: [measurement]
      - name: costs
        identifier: plain_costs
        description: One row per amount paid.
        config:
          meta:
            required: {patient_id: patient, service_date: date, amount: number}
            optional: {benefit: text}
            is_optional: true
            feature: costs
