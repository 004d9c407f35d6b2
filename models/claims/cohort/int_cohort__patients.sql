-- The rules that don't depend on day 0, where a design has them: a diagnosis at any time, and the
-- age when the patient's data begin. Later models read only those who pass.
with diagnosed as (
    select distinct patient_id
    from (
        select claims.patient_id
        from {{ ref('int_claims__claims') }} as claims
        inner join {{ ref('int_claims__code_matches') }} as code_matches
            on claims.code_key = code_matches.code_key
        where claims.kind <> 'fill' and code_matches.role = 'diagnosis'
        group by claims.patient_id, code_matches.list_key, code_matches.min_days
        having count(distinct claims.claim_day) >= code_matches.min_days
    ) as lists_met
),

claimed as (
    select
        patient_id,
        min(first_day) as first_day,
        max(last_day) as last_day
    from {{ ref('int_claims__activity') }}
    group by patient_id
),

covered as (
    select
        patient_id,
        min(start_day) as first_day
    from {{ ref('int_claims__coverage') }}
    where is_pharmacy or is_medical
    group by patient_id
),

{% set death_date = from_day_number('death_day') %}
patients as (
    select distinct
        *,
        death_day - day({{ death_date }}) + 15 as mid_month_day,
        {{ to_day_number('last_day(' ~ death_date ~ ')') }} as month_end_day,
        {{ is_month_marker('death_day') }} as is_month_marker
    from {{ ref('int_claims__patients') }}
    where patient_id is not null
),

-- Some sources give only the month of death. Its first day would hide a fatal outcome event.
deaths as (
    select count(*) >= 20 and count(*) filter (where is_month_marker) > count(*) / 2 as is_by_month
    from patients
    where death_day is not null and not is_death_imputed
),

dated as (
    select
        patients.*,
        rules.min_age,
        rules.max_age,
        rules.age_at,
        claimed.first_day as first_claim_day,
        claimed.last_day as last_claim_day,
        deaths.is_by_month and patients.is_month_marker as is_death_by_month,
        diagnosed.patient_id is not null or not rules.needs_diagnosis as is_diagnosed,
        greatest(coalesce(covered.first_day, claimed.first_day), rules.data_start_day) as first_day
    from patients
    cross join {{ ref('int_claims__rules') }} as rules
    cross join deaths
    left join diagnosed on patients.patient_id = diagnosed.patient_id
    left join claimed on patients.patient_id = claimed.patient_id
    left join covered on patients.patient_id = covered.patient_id
)

select
    {{ generate_row_key('dated.patient_id') }} as patient_key,
    dated.patient_id,
    dated.birth_date,
    dated.sex,
    case
        when not dated.is_death_by_month then dated.death_day
        when dated.last_claim_day > dated.mid_month_day
            then least(dated.last_claim_day, dated.month_end_day)
        else dated.mid_month_day
    end as death_day,
    dated.is_death_by_month,
    dated.first_claim_day,
    dated.last_claim_day,
    case
        when not dated.is_diagnosed then 'diagnosis'
        when
            dated.age_at = 'data_start'
            and {{ fails_age_rule('dated.birth_date', 'dated.first_day', 'dated') }}
            then 'age'
    end as failed_rule
from dated
