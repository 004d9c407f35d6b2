-- A candidate is a day on which exactly one study drug starts an era, and that drug is in an arm.
{% set drugs = source('evimart', 'drugs') %}
with starts as (
    select
        patient_key,
        start_day as index_day,
        min(drug_key) as drug_key
    from {{ ref('int_claims__eras') }}
    group by patient_key, start_day
    having count(*) = 1
),

candidates as (
    select starts.*
    from starts
    inner join {{ drugs }} as drugs on starts.drug_key = drugs.drug_key
    where drugs.arm <> 'other'
),

-- A fill breaks the washout if it is within it, or if its supply lasts until day 0.
exclusions as (
    select
        candidates.patient_key,
        candidates.index_day,
        bool_or(fills.fill_day < candidates.index_day) as has_earlier_fill
    from candidates
    inner join {{ ref('int_claims__fills') }} as fills on candidates.patient_key = fills.patient_key
    inner join {{ drugs }} as drugs on fills.drug_key = drugs.drug_key
    cross join {{ ref('int_claims__rules') }} as rules
    where
        fills.reversed_day is null
        and (
            fills.drug_key = candidates.drug_key
            or rules.washout_of = 'study_drugs'
            or (rules.washout_of = 'arms' and drugs.arm <> 'other')
        )
        and (
            candidates.index_day - fills.fill_day
            between 1 and greatest(rules.washout_days, sign(rules.washout_days) * fills.days_supply)
            or (
                fills.fill_day = candidates.index_day
                and fills.is_excluded_prescriber and fills.drug_key = candidates.drug_key
            )
        )
    group by candidates.patient_key, candidates.index_day
),

-- Where the design counts eligible months, that rule judges the gaps. Otherwise there may be none.
{% set has_day_0 = 'candidates.index_day between periods.start_day and periods.end_day' %}
observed as (
    select
        candidates.patient_key,
        candidates.index_day,
        {% for benefit in ('any', 'medical', 'pharmacy') %}
            min(periods.start_day) filter (where periods.benefit = '{{ benefit }}')
            - candidates.index_day as {{ benefit }}_start_day,
            max(periods.end_day) filter (
                where periods.benefit = '{{ benefit }}' and {{ has_day_0 }}
            ) - candidates.index_day as {{ benefit }}_days,
        {% endfor %}
        max(periods.end_day) filter (where periods.benefit = 'any')
        - candidates.index_day as last_day
    from candidates
    inner join {{ ref('int_cohort__observation_periods') }} as periods
        on candidates.patient_key = periods.patient_key
    cross join {{ ref('int_claims__rules') }} as rules
    where rules.eligible_share > 0 or {{ has_day_0 }}
    group by candidates.patient_key, candidates.index_day
)

{% set index_date = from_day_number('candidates.index_day') %}
select
    candidates.patient_key,
    patients.patient_id,
    candidates.index_day,
    candidates.drug_key,
    observed.medical_days,
    case
        when rules.eligible_share > 0
            then least(observed.last_day, rules.pharmacy_end_day - candidates.index_day)
        else observed.pharmacy_days
    end as pharmacy_days,
    case
        when candidates.index_day < users.stable_day then 'stable_pharmacy'
        when candidates.index_day < users.specific_day then 'specific_drug'
        when {{ index_date }} < rules.start_date or {{ index_date }} > rules.end_date then 'period'
        when exclusions.has_earlier_fill then 'washout'
        when exclusions.patient_key is not null then 'prescriber'
        when
            coalesce(observed.any_start_day > -rules.days_before, true)
            or observed.last_day < rules.days_after
            or (
                rules.lookback_coverage = 'both' and (
                    coalesce(observed.medical_start_day > -rules.days_before, true)
                    or coalesce(observed.pharmacy_start_day > -rules.days_before, true)
                )
            )
            then 'data'
        when
            rules.age_at = 'day_0'
            and {{ fails_age_rule('patients.birth_date', 'candidates.index_day', 'rules') }}
            then 'age'
    end as failed_rule
from candidates
inner join {{ ref('int_cohort__patients') }} as patients
    on candidates.patient_key = patients.patient_key
left join {{ ref('int_cohort__drug_users') }} as users on candidates.patient_key = users.patient_key
cross join {{ ref('int_claims__rules') }} as rules
left join exclusions
    on
        candidates.patient_key = exclusions.patient_key
        and candidates.index_day = exclusions.index_day
left join observed
    on candidates.patient_key = observed.patient_key and candidates.index_day = observed.index_day
