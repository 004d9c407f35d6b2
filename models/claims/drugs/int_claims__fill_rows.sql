-- The distinct claims for study drugs, of patients who are still in. A claim adds one fill if it
-- was paid more often than it was reversed on its day, and takes one away if it was only reversed.
-- A supply that is missing, 0 or too long takes the design's default.
with products as (
    select
        codes.code_key,
        code_matches.list_key as drug_key,
        codes.is_order,
        dense_rank() over (order by codes.code, codes.concept_id) as product_number
    from {{ ref('int_claims__codes') }} as codes
    inner join {{ ref('int_claims__code_matches') }} as code_matches
        on codes.code_key = code_matches.code_key
    where code_matches.role = 'drug'
),

study_fills as (
    select
        patients.patient_key,
        products.drug_key,
        claims.claim_day as fill_day,
        products.is_order,
        case
            when claims.kind = 'cohort'
                then cast(least(greatest(claims.days_supply, 1), 65535) as int)
            when abs(claims.days_supply) between 1 and rules.max_supply_days
                then cast(floor(abs(claims.days_supply) + 0.5) as int)
            else rules.default_supply_days
        end as days_supply,
        nullif(claims.is_reversal, false) as reversal,
        pharmacies.pharmacy_id is not null as is_stable_pharmacy,
        coalesce(specialties.is_excluded, false) as is_excluded_prescriber,
        coalesce(specialties.is_confirming, false) as is_confirming_prescriber,
        {{ hash_columns([
            'products.product_number', 'abs(claims.days_supply)', 'abs(claims.quantity)',
            'claims.pharmacy_id', 'specialties.specialty_number'
        ]) }} as details
    from {{ ref('int_claims__claims') }} as claims
    inner join products on claims.code_key = products.code_key
    inner join {{ ref('int_cohort__patients') }} as patients
        on claims.patient_id = patients.patient_id
    left join {{ ref('int_claims__specialties') }} as specialties
        on claims.specialty = specialties.specialty
    left join {{ ref('int_claims__stable_pharmacies') }} as pharmacies
        on claims.pharmacy_id = pharmacies.pharmacy_id
    cross join {{ ref('int_claims__rules') }} as rules
    where
        claims.kind in ('fill', 'cohort')
        and claims.claim_day is not null
        and patients.failed_rule is null
),

{% set columns %}
    patient_key, drug_key, fill_day, days_supply,
    is_stable_pharmacy, is_excluded_prescriber, is_confirming_prescriber
{% endset %}
distinct_fills as (
    select
        {{ columns }},
        is_order,
        case
            when count(reversal) = count(*) then -1
            when count(reversal) < count(*) - count(reversal) then 1
            else 0
        end as net_change,
        count(reversal) between 1 and count(*) - 1 as has_own_reversal,
        cast(count(*) as int) as row_count
    from study_fills
    group by {{ columns }}, is_order, details
),

-- An order and its dispensing are one supply, which starts when it is dispensed.
filled_orders as (
    select distinct
        orders.patient_key as order_patient_key,
        orders.drug_key as order_drug_key,
        orders.fill_day as order_day
    from distinct_fills as orders
    inner join distinct_fills as fills
        on orders.patient_key = fills.patient_key and orders.drug_key = fills.drug_key
    where
        orders.is_order and not fills.is_order and fills.net_change > 0
        and fills.fill_day - orders.fill_day between -7 and 30
        and fills.drug_key in (
            select products.drug_key from products
            where products.is_order
        )
)

select
    {{ columns }},
    case when filled_orders.order_day is null then distinct_fills.net_change else 0 end as change,
    distinct_fills.has_own_reversal,
    distinct_fills.row_count,
    filled_orders.order_day is not null as is_filled_order
from distinct_fills
left join filled_orders
    on
        case when distinct_fills.is_order then distinct_fills.patient_key end
        = filled_orders.order_patient_key
        and distinct_fills.drug_key = filled_orders.order_drug_key
        and distinct_fills.fill_day = filled_orders.order_day
