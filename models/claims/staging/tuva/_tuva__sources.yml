# evimart.claims.layouts reads each table's `meta`.
sources:
  - name: evimart_tuva
    schema: "{{ target.schema if target.type == 'spark' else 'evimart_input' }}"
    description: The user's tables in Tuva's input layer, typed. Empty for a study of another layout.
    tables:
      - name: eligibility
        identifier: tuva_eligibility
        description: One row per span of coverage.
        config:
          meta:
            required:
              person_id: patient
              birth_date: birth
              gender: text
              enrollment_start_date: date
              enrollment_end_date: date
            optional:
              payer_type: text
              payer: text
              state: text
              zip_code: text
              death_date: date
              death_flag: text
            aliases: {person_id: [patient_id], gender: [sex]}
            row_kinds: [patient, coverage]
      - name: pharmacy_claim
        identifier: tuva_pharmacy_claim
        description: One row per pharmacy claim line.
        config:
          meta:
            required:
              person_id: patient
              dispensing_date: date
              ndc_code: code
              days_supply: number
            optional:
              quantity: number
              prescribing_provider_npi: text
              dispensing_provider_npi: text
            aliases: {person_id: [patient_id]}
            row_kinds: [fill]
            feature_columns: {costs: {paid_amount: number}}
      - name: medical_claim
        identifier: tuva_medical_claim
        description: One row per medical claim line.
        config:
          meta:
            required: {person_id: patient, claim_start_date: date, diagnosis_code_1: text}
            optional:
              claim_line_start_date: date
              admission_date: date
              place_of_service_code: integer
              bill_type_code: text
              revenue_center_code: integer
              claim_type: text
              hcpcs_code: text
              rendering_npi: text
              diagnosis_code_type: text
              diagnosis_code_2..25: text
              claim_id: text
              claim_end_date: date
              discharge_date: date
              drg_code: text
              ms_drg_code: text
              apr_drg_code: text
              procedure_code_1..25: text
              procedure_date_1..25: date
            aliases: {person_id: [patient_id]}
            row_kinds: [diagnosis, procedure, stay]
            feature_columns: {costs: {paid_amount: number}}
      - name: lab_result
        identifier: tuva_lab_result
        description: One row per lab value.
        config:
          meta:
            required: {person_id: patient, result: result}
            optional:
              collection_datetime: date
              result_datetime: date
              normalized_component_code: text
              source_component_code: text
              source_order_code: text
              source_units: text
              normalized_units: text
            aliases:
              person_id: [patient_id]
              collection_datetime: [collection_date]
              result_datetime: [result_date]
              normalized_component_code: [normalized_code]
              source_component_code: [source_code]
            is_optional: true
            feature: measurements
            row_kinds: [measurement]
