"""Converting claims with deaths, positions, lab values and costs to each layout."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from evimart.io.database import connect_in_memory

# OMOP and Tuva don't distinguish benefits, so a patient is covered while they have all of them.
_COVERAGE = "(from coverage where coalesce(benefit, 'pharmacy') = 'pharmacy')"
_QUERIES = {
    "plain": {
        **{
            name: f"select * exclude (row_id) from {name}"
            for name in ("patients", "procedures", "hospitalizations", "measurements", "coverage")
        },
        **{
            name: f"select * exclude (row_id, amount) from {name}"
            for name in ("prescriptions", "diagnoses")
        },
        "costs": """
            select patient_id, fill_date as service_date, amount, 'pharmacy' as benefit
            from prescriptions
            union all select patient_id, service_date, amount, 'medical' from diagnoses""",
    },
    "omop": {
        "person": """
            select patient_id as person_id, if(sex = 'F', 8532, 8507) as gender_concept_id,
                year(birth_date) as year_of_birth, month(birth_date) as month_of_birth,
                day(birth_date) as day_of_birth
            from patients""",
        "death": """
            select patient_id as person_id, death_date from patients
            where death_date is not null""",
        "observation_period": f"""
            select patient_id as person_id, start_date as observation_period_start_date,
                end_date as observation_period_end_date
            from {_COVERAGE}""",
        "drug_exposure": """
            select row_id as drug_exposure_id, patient_id as person_id, 0 as drug_concept_id,
                fill_date as drug_exposure_start_date, days_supply, drug as drug_source_value
            from prescriptions""",
        "condition_occurrence": """
            select patient_id as person_id, 0 as condition_concept_id,
                service_date as condition_start_date, row_id as visit_occurrence_id,
                if(position = 1, 32902, 32908) as condition_status_concept_id,
                code as condition_source_value
            from diagnoses""",
        "visit_occurrence": """
            select row_id as visit_occurrence_id, patient_id as person_id,
                case setting when 'inpatient' then 9201 when 'emergency' then 9203 else 9202 end
                    as visit_concept_id,
                service_date as visit_start_date, service_date as visit_end_date
            from diagnoses
            union all
            select -row_id, patient_id, 9201, admission_date, discharge_date
            from hospitalizations""",
        "procedure_occurrence": """
            select patient_id as person_id, 0 as procedure_concept_id,
                service_date as procedure_date, code as procedure_source_value
            from procedures""",
        "measurement": """
            select patient_id as person_id, 0 as measurement_concept_id, measurement_date,
                code as measurement_source_value, value as value_as_number,
                unit as unit_source_value
            from measurements""",
        "cost": """
            select row_id as cost_event_id, 'Drug' as cost_domain_id, amount as total_paid
            from prescriptions
            union all select row_id, 'Visit', amount from diagnoses""",
    },
    "tuva": {
        "eligibility": f"""
            select patient_id as person_id, if(sex = 'F', 'female', 'male') as sex, birth_date,
                death_date, start_date as enrollment_start_date, end_date as enrollment_end_date
            from {_COVERAGE} join patients using (patient_id)""",
        "pharmacy_claim": """
            select patient_id as person_id, fill_date as dispensing_date, code as ndc_code,
                days_supply, amount as paid_amount
            from prescriptions join drug_map using (drug)""",
        "medical_claim": """
            select patient_id as person_id, service_date as claim_start_date,
                if(setting = 'inpatient', '111', '131') as bill_type_code,
                if(setting = 'emergency', '0450', null) as revenue_center_code,
                if(position = 1, code, null) as diagnosis_code_1,
                if(position = 1, null, code) as diagnosis_code_2, amount as paid_amount
            from diagnoses
            union all by name
            select patient_id as person_id, service_date as claim_start_date, code as hcpcs_code
            from procedures
            union all by name
            select patient_id as person_id, admission_date as claim_start_date, admission_date,
                discharge_date, '111' as bill_type_code
            from hospitalizations""",
        "lab_result": """
            select patient_id as person_id, measurement_date as collection_datetime,
                code as source_component_code, value as result, unit as source_units
            from measurements""",
    },
}
_MAX_ROWS_PER_PATIENT = 1000


def build_drug_map(drug_names: Sequence[str]) -> pa.Table:
    """Give each name a fictitious NDC."""
    codes = [f"00000{index:04}01" for index in range(len(drug_names))]
    return pa.table({"code": codes, "drug": drug_names})


def convert_tables(
    tables: Mapping[str, pa.Table], layout: str, drug_names: Sequence[str], first_id: int = 0
) -> dict[str, pa.Table]:
    """Convert `tables` to `layout`.

    Args:
        tables: Plain tables, with the cost of each prescription and diagnosis in `amount`.
        drug_names: Every drug in the tables, in the order that `build_drug_map` is given.
        first_id: The batch's first patient id, which keeps its row ids apart from other batches'.
    """
    with connect_in_memory() as connection:
        connection.register("drug_map", build_drug_map(drug_names))
        first_row = first_id * _MAX_ROWS_PER_PATIENT + 1
        for name, table in tables.items():
            row_ids = pa.arange(first_row, first_row + len(table))
            connection.register(name, table.append_column("row_id", row_ids))
        return {
            name: connection.sql(f"from ({query}) order by all").to_arrow_table()
            for name, query in _QUERIES[layout].items()
        }
