# evimart.claims.layouts reads each table's `meta`.
sources:
  - name: evimart_omop
    schema: "{{ target.schema if target.type == 'spark' else 'evimart_input' }}"
    description: The user's OMOP CDM tables, typed. Empty for a study of another layout.
    tables:
      - name: person
        identifier: omop_person
        description: One row per patient.
        config:
          meta:
            required: {person_id: patient, gender_concept_id: integer, year_of_birth: integer}
            optional:
              month_of_birth: integer
              day_of_birth: integer
              gender_source_value: text
              location_id: text
            row_kinds: [patient]
      - name: drug_exposure
        identifier: omop_drug_exposure
        description: One row per order, dispensing or administration.
        config:
          meta:
            required: {person_id: patient, drug_concept_id: integer, drug_exposure_start_date: date}
            optional:
              drug_exposure_end_date: date
              days_supply: number
              quantity: number
              drug_source_concept_id: integer
              provider_id: integer
              visit_occurrence_id: integer
              drug_source_value: code
              drug_type_concept_id: integer
            row_kinds: [fill]
            feature_columns: {costs: {drug_exposure_id: integer}}
      - name: condition_occurrence
        identifier: omop_condition_occurrence
        description: One row per diagnosis.
        config:
          meta:
            required:
              person_id: patient
              condition_concept_id: integer
              condition_start_date: date
            optional:
              condition_source_concept_id: integer
              provider_id: integer
              visit_occurrence_id: integer
              condition_source_value: code
              condition_type_concept_id: integer
              condition_status_concept_id: integer
            row_kinds: [diagnosis]
      - name: procedure_occurrence
        identifier: omop_procedure_occurrence
        description: One row per procedure.
        config:
          meta:
            required: {person_id: patient, procedure_concept_id: integer, procedure_date: date}
            optional:
              procedure_source_concept_id: integer
              procedure_source_value: code
              visit_occurrence_id: integer
            is_optional: true
            row_kinds: [procedure]
            feature_columns: {costs: {procedure_occurrence_id: integer}}
      - name: visit_occurrence
        identifier: omop_visit_occurrence
        description: One row per visit.
        config:
          meta:
            required:
              person_id: patient
              visit_occurrence_id: integer
              visit_concept_id: integer
              visit_start_date: date
            optional: {care_site_id: text, visit_end_date: date}
            is_optional: true
            row_kinds: [stay, visit]
      - name: observation_period
        identifier: omop_observation_period
        description: One row per span of coverage.
        config:
          meta:
            required:
              person_id: patient
              observation_period_start_date: date
              observation_period_end_date: date
            is_optional: true
            row_kinds: [coverage]
      - name: payer_plan_period
        identifier: omop_payer_plan_period
        description: One row per span with one payer.
        config:
          meta:
            required: {person_id: patient, payer_plan_period_start_date: date}
            optional: {payer_source_value: text, plan_source_value: text}
            is_optional: true
      - name: location
        identifier: omop_location
        description: One row per residence.
        config:
          meta:
            required: {location_id: text}
            optional: {state: text, zip: text}
            is_optional: true
      - name: provider
        identifier: omop_provider
        description: One row per provider.
        config:
          meta:
            required: {provider_id: integer}
            optional: {specialty_concept_id: integer, specialty_source_value: text, npi: text}
            is_optional: true
      - name: concept
        identifier: omop_concept
        description: One row per concept of the vocabulary.
        config:
          meta:
            required:
              concept_id: integer
              concept_name: text
              vocabulary_id: text
              concept_code: text
            is_optional: true
            is_vocabulary: true
      - name: concept_relationship
        identifier: omop_concept_relationship
        description: One row per relationship between two concepts.
        config:
          meta:
            required: {concept_id_1: integer, concept_id_2: integer, relationship_id: text}
            optional: {invalid_reason: text}
            is_optional: true
            is_vocabulary: true
      - name: concept_ancestor
        identifier: omop_concept_ancestor
        description: One row per concept and one of its descendants.
        config:
          meta:
            required: {ancestor_concept_id: integer, descendant_concept_id: integer}
            is_optional: true
            is_vocabulary: true
      - name: measurement
        identifier: omop_measurement
        description: One row per test or lab value.
        config:
          meta:
            required: {person_id: patient, measurement_concept_id: integer, measurement_date: date}
            optional:
              measurement_source_concept_id: integer
              measurement_source_value: code
              visit_occurrence_id: integer
            feature_columns:
              costs: {measurement_id: integer}
              measurements: {value_as_number: number, unit_concept_id: integer, unit_source_value: text}
            is_optional: true
            row_kinds: [measurement]
      - name: observation
        identifier: omop_observation
        description: One row per fact that no other table holds.
        config:
          meta:
            required: {person_id: patient, observation_concept_id: integer, observation_date: date}
            optional:
              observation_source_concept_id: integer
              observation_source_value: code
              visit_occurrence_id: integer
            feature_columns:
              costs: {observation_id: integer}
              measurements: {value_as_number: number, unit_concept_id: integer, unit_source_value: text}
            is_optional: true
            row_kinds: [observation]
      - name: device_exposure
        identifier: omop_device_exposure
        description: One row per device or supply.
        config:
          meta:
            required:
              person_id: patient
              device_concept_id: integer
              device_exposure_start_date: date
            optional:
              device_source_concept_id: integer
              device_source_value: code
              visit_occurrence_id: integer
            feature_columns: {costs: {device_exposure_id: integer}}
            is_optional: true
            row_kinds: [device]
      - name: death
        identifier: omop_death
        description: One row per death.
        config:
          meta:
            required: {person_id: patient, death_date: date}
            is_optional: true
      - name: cost
        identifier: omop_cost
        description: One row the cost of an event.
        config:
          meta:
            required: {cost_event_id: integer, cost_domain_id: text, total_paid: number}
            is_optional: true
            feature: costs
      - name: cohort
        identifier: omop_cohort
        description: One row per entry of a patient into a generated cohort.
        config:
          meta:
            required: {cohort_definition_id: integer, subject_id: patient, cohort_start_date: date}
            optional: {cohort_end_date: date}
            is_optional: true
            feature: cohorts
