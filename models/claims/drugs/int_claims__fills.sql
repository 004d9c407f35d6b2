{{ config(materialized='view') }}

-- The fills of study drugs. Few patients have a reversal, and only theirs need sorting.
select * from {{ ref('int_claims__reversed_fills') }}  -- noqa: AM04

union all

select
    fill_rows.patient_key,
    fill_rows.drug_key,
    fill_rows.fill_day,
    fill_rows.days_supply,
    fill_rows.is_excluded_prescriber,
    fill_rows.is_confirming_prescriber,
    fill_rows.is_stable_pharmacy,
    cast(null as int) as reversed_day
from {{ ref('int_claims__fill_rows') }} as fill_rows
where
    fill_rows.change > 0
    and fill_rows.patient_key not in (
        select reversed.patient_key from {{ ref('int_claims__reversed_fills') }} as reversed
    )
