-- The fills of patients who have a reversal. One cancels the latest unreversed fill of the same
-- drug and supply, on or before its own day; that fill keeps the day on which it was reversed.
{% set flags = 'is_excluded_prescriber, is_confirming_prescriber, is_stable_pharmacy' %}
{% set in_order = 'fill_day, change desc, ' ~ flags %}
with reversing as (
    select distinct patient_key from {{ ref('int_claims__fill_rows') }}
    where change < 0
),

-- Fills and reversals nest like brackets: a fill and its reversal are neighbours at one depth.
nested as (
    select
        *,
        sum(change) over (
            partition by patient_key, drug_key, days_supply order by {{ in_order }}
            rows unbounded preceding
        ) - least(change, 0) as depth
    from {{ ref('int_claims__fill_rows') }}
    where patient_key in (select reversing.patient_key from reversing)
),

paired as (
    select
        *,
        lead(fill_day) over (
            partition by patient_key, drug_key, days_supply, depth order by {{ in_order }}
        ) as reversed_day
    from nested
    where change <> 0
)

select
    patient_key,
    drug_key,
    fill_day,
    days_supply,
    {{ flags }},
    reversed_day
from paired
where change > 0
