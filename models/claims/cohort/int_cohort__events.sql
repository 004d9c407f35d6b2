{% set code_matches = ref('int_claims__code_matches') %}
with matches as (
    select
        code_matches.*,
        coalesce(codes.concept_name, codes.drug_name, codes.code) as code_name
    from {{ code_matches }} as code_matches
    inner join {{ ref('int_claims__codes') }} as codes on code_matches.code_key = codes.code_key
    where code_matches.role in ('criterion', 'outcome', 'lab_variable')
),

inpatient_codes as (
    select code_key from {{ ref('int_claims__codes') }}
    where
        setting = 'inpatient'
        and exists (
            select 1 from matches
            where matches.is_admission or matches.needs_stay
        )
),

candidates as (
    select distinct
        patient_key,
        patient_id
    from {{ ref('int_cohort__candidates') }}
    where failed_rule is null
),

claim_days as (
    select
        candidates.patient_key,
        claims.code_key,
        claims.claim_day,
        max(claims.end_day) as end_day,
        count(*) filter (where not claims.is_reversal) as paid_count,
        count(*) filter (where claims.is_reversal) as reversal_count,
        sum(claims.value) as value_sum,
        count(claims.value) as value_count
    from {{ ref('int_claims__claims') }} as claims
    inner join candidates on claims.patient_id = candidates.patient_id
    where
        claims.claim_day is not null
        and claims.code_key in (
            select matches.code_key from matches
            union all
            select inpatient_codes.code_key from inpatient_codes
        )
    group by candidates.patient_key, claims.code_key, claims.claim_day
),

-- A day of reversals alone cancels the previous fill of that product.
paid_days as (
    select * from (
        select
            *,
            lead(paid_count) over (partition by patient_key, code_key order by claim_day)
                as next_paid_count
        from claim_days
    ) as ordered_days
    where paid_count > reversal_count and coalesce(next_paid_count > 0, true)
),

-- Stays and inpatient claims that overlap, or are on consecutive days, are one stay with transfers.
inpatient_spans as (
    select
        patient_key,
        claim_day as start_day,
        greatest(claim_day, end_day) as end_day,
        0 as gap_days
    from claim_days
    where code_key in (select inpatient_codes.code_key from inpatient_codes)
),

stays as ({{ merge_spans('inpatient_spans', 'patient_key') }}),

events as (
    select
        paid_days.patient_key,
        matches.list_key,
        matches.code_name,
        matches.is_admission,
        coalesce(case when matches.is_admission then stays.start_day end, paid_days.claim_day)
            as event_day,
        paid_days.value_sum * coalesce(matches.factor, 1)
        + paid_days.value_count * coalesce(matches.addend, 0) as value_sum,
        paid_days.value_count
    from paid_days
    inner join matches on paid_days.code_key = matches.code_key
    left join stays
        on
            paid_days.patient_key = stays.patient_key
            and paid_days.claim_day between stays.start_day and stays.end_day
    where
        (stays.start_day is not null or not matches.needs_stay)
        and (paid_days.value_count > 0 or not matches.reads_values)
)

-- Rounding keeps a converted value on the right side of a threshold that it equals.
select
    patient_key,
    list_key,
    event_day,
    min(code_name) as code_name,
    bool_or(is_admission) as is_admission,
    round(sum(value_sum) / nullif(sum(value_count), 0), 8) as value
from events
group by patient_key, list_key, event_day
