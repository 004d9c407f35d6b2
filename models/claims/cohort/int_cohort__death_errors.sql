{{ config(materialized='ephemeral') }}

-- Deaths that would pass for survival, as in a period before they were recorded, or whose dates are
-- placeholders.
{% set spans = ref('int_cohort__follow_up_spans') %}
with study_period as (
    select
        min(index_day) as start_day,
        min(death_day) as first_death_day
    from {{ spans }}
),

totals as (
    select
        study_period.start_day,
        study_period.first_death_day,
        count(*) filter (where spans.death_day <= spans.end_day) as death_count,
        sum(greatest(least(spans.end_day, study_period.first_death_day) - spans.index_day, 0))
            as earlier_days,
        sum(spans.end_day - spans.index_day) as total_days
    from {{ spans }} as spans
    cross join study_period
    group by study_period.start_day, study_period.first_death_day
),

{% set death_date = from_day_number('patients.death_day') %}
calendar_days as (
    select
        count(*) as death_count,
        count(*) filter (where patients.last_claim_day > patients.death_day + 60) as early_count
    from {{ ref('int_cohort__patients') }} as patients
    cross join {{ ref('int_claims__rules') }} as rules
    where patients.death_day <= rules.data_end_day
    group by month({{ death_date }}), day({{ death_date }})
)

select
    'complete_tables' as check_name,
    'No death is recorded before ' || {{ format_day('first_death_day') }}
    || ', though patients are followed from ' || {{ format_day('start_day') }}
    || '. Add the earlier deaths, or set `data_start` to when their records begin.' as message
from totals
where
    death_count >= 10
    and first_death_day > start_day + 365
    and death_count * earlier_days >= 30 * (total_days - earlier_days)

union all

select
    'death_dates' as check_name,
    case
        when sum(early_count) > sum(death_count) / 4
            then 'Over a quarter of the patients with a date of death have claims long after it. '
        else 'Most dates of death fall on one day of the year. '
    end || 'Give the day of each death, and leave it empty for the living.' as message
from calendar_days
having
    sum(death_count) >= 20
    and (sum(early_count) > sum(death_count) / 4 or max(death_count) > sum(death_count) / 2)
