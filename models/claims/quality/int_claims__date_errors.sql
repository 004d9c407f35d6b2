{{ config(materialized='ephemeral') }}

-- Claims that are dated by month or quarter. Events soon after day 0 would pass for baseline ones.
with by_kind as (
    select
        kind,
        count(*) as patient_count,
        count(distinct first_day) as day_count,
        count(*) filter (
            where {{ is_month_marker('first_day') }} and {{ is_month_marker('last_day') }}
        ) as marked_count
    from {{ ref('int_claims__activity') }}
    where kind in ('fill', 'diagnosis', 'procedure', 'stay') and first_day is not null
    group by kind
)

{{ select_table_errors('exact_dates', [
    ('by_kind', 'patient_count >= 100 and day_count >= 8 and marked_count > 0.8 * patient_count',
        "'its claims are dated by month or quarter, so their order around day 0 is unknown. Give '
        || 'the day of each claim.'")
]) }}
