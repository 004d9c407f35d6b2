-- A criterion is met if any of its conditions is. A condition bounds the number of days in its
-- window that have an event, or an event with a value in range.
with candidates as (
    select * from {{ ref('int_cohort__candidates') }}
),

window_events as (
    select
        candidates.patient_key,
        candidates.index_day,
        conditions.condition_key,
        conditions.reads_latest,
        events.event_day,
        coalesce(events.value >= conditions.min_value, true)
        and coalesce(events.value <= conditions.max_value, true) as is_in_range
    from candidates
    inner join {{ ref('int_cohort__events') }} as events
        on candidates.patient_key = events.patient_key
    inner join {{ source('evimart', 'conditions') }} as conditions
        on events.list_key = conditions.list_key
    where
        candidates.failed_rule is null
        and events.event_day - candidates.index_day
        between conditions.first_day and conditions.last_day
),

day_counts as (
    select
        patient_key,
        index_day,
        condition_key,
        case
            when reads_latest then cast(max_by(is_in_range, event_day) as int)
            else count(*) filter (where is_in_range)
        end as day_count
    from window_events
    group by patient_key, index_day, condition_key, reads_latest
),

unmet as (
    select
        candidates.patient_key,
        candidates.index_day,
        conditions.step,
        conditions.rule
    from candidates
    cross join {{ source('evimart', 'conditions') }} as conditions
    left join day_counts
        on
            candidates.patient_key = day_counts.patient_key
            and candidates.index_day = day_counts.index_day
            and conditions.condition_key = day_counts.condition_key
    where candidates.failed_rule is null
    group by candidates.patient_key, candidates.index_day, conditions.step, conditions.rule
    having not bool_or(
        coalesce(day_counts.day_count, 0) >= conditions.min_days
        and coalesce(coalesce(day_counts.day_count, 0) <= conditions.max_days, true)
    )
),

criteria as (
    select
        patient_key,
        index_day,
        min_by(rule, step) as failed_rule
    from unmet
    group by patient_key, index_day
)

select
    candidates.patient_key,
    candidates.patient_id,
    candidates.index_day,
    candidates.drug_key,
    candidates.medical_days,
    candidates.pharmacy_days,
    patients.death_day - candidates.index_day as death_day,
    regimens.change_type,
    regimens.change_day,
    case
        when candidates.failed_rule is not null then candidates.failed_rule
        when criteria.failed_rule is not null then criteria.failed_rule
        when eligibility.failed_rule is not null then eligibility.failed_rule
        when regimens.change_day <= rules.unchanged_days then 'unchanged'
        when
            not {{ reaches_share(
                'regimens.days_treated', 'rules.treated_days', 'rules.treated_share'
            ) }}
            then 'treated_days'
        -- A patient who dies on day 0 stays, or early deaths would be hidden.
        when patients.death_day = candidates.index_day and candidates.medical_days = 0 then null
        when
            rules.needs_medical_follow_up
            and coalesce(candidates.medical_days, -1) < least(rules.outcome_first_day, 1)
            then 'follow_up'
    end as failed_rule
from candidates
cross join {{ ref('int_claims__rules') }} as rules
left join {{ ref('int_cohort__patients') }} as patients
    on candidates.patient_key = patients.patient_key
{% for alias, table in {
    'criteria': 'criteria',
    'eligibility': ref('int_cohort__eligibility'),
    'regimens': ref('int_cohort__regimens')
}.items() %}
    left join {{ table }} {{ 'as ' ~ alias if table != alias }}
        on
            candidates.patient_key = {{ alias }}.patient_key
            and candidates.index_day = {{ alias }}.index_day
{% endfor %}
