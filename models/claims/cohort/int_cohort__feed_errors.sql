{{ config(materialized='ephemeral') }}

-- A period of follow-up for which the extract lacks one kind of claim or its codes, as when one
-- year's file is left out. Events in it would pass for event-free time.
{% set spans = ref('int_cohort__follow_up_spans') %}
with kinds as (
    select kind from ({{ select_outcome_kinds() }}) as outcome_kinds
    union
    select 'fill' as kind from {{ ref('int_claims__rules') }}
    where needs_supply
    union
    select 'diagnosis' as kind from {{ ref('int_claims__rules') }}
    where needs_medical_follow_up
),

study_period as (
    select
        count(*) as patient_count,
        min(index_day) as start_day,
        max(horizon_day) as end_day,
        sum(horizon_day - index_day) as total_days
    from {{ spans }}
),

daily_counts as (
    select
        kind,
        claim_day as day,
        count(*) as claim_count,
        avg(count(*)) over (partition by kind) as mean_count
    from {{ ref('int_claims__claims') }}
    where
        claim_day is not null
        and (
            kind in ('fill', 'stay')
            or (kind in ('diagnosis', 'procedure') and (length(code) > 2 or concept_id is not null))
        )
    group by kind, claim_day
),

-- A rate is that of the 90 days on one side, and is 0 unless 20 of those days have claims.
active_days as (
    select
        kind,
        day,
        lag(day) over (partition by kind order by day) as previous_day,
        {% for side in ('earlier', 'later') %}
            sum(claim_count) over {{ side }} / 90e0 * cast(count(*) over {{ side }} >= 20 as int)
                as {{ side }}_rate,
        {% endfor %}
        lead(day) over (partition by kind order by day) as next_day
    from daily_counts
    where
        kind in (select kinds.kind from kinds)
        and claim_count >= mean_count / 50  -- the neighbouring files hold a few stray claims
    window
        earlier as (partition by kind order by day range between 89 preceding and current row),
        later as (partition by kind order by day range between current row and 89 following)
),

-- Where fills start late or end early, int_claims__rules has cut follow-up already.
gaps as (
    select
        days.kind,
        days.day + 1 as first_day,
        coalesce(days.next_day - 1, study_period.end_day) as last_day,
        least(days.earlier_rate, next_days.later_rate) as daily_rate
    from active_days as days
    left join active_days as next_days
        on days.kind = next_days.kind and days.next_day = next_days.day
    cross join study_period
    where days.next_day is not null or days.kind <> 'fill'
    union all
    select
        days.kind,
        study_period.start_day as first_day,
        days.day - 1 as last_day,
        days.later_rate as daily_rate
    from active_days as days
    cross join study_period
    where days.previous_day is null and days.kind <> 'fill'
),

long_gaps as (
    select * from gaps
    where last_day - first_day >= 30 and daily_rate * least(last_day - first_day, 365) >= 200
),

followed_gaps as (
    select
        long_gaps.kind,
        long_gaps.first_day,
        long_gaps.last_day,
        sum(greatest(
            least(spans.horizon_day, long_gaps.last_day)
            - greatest(spans.index_day, long_gaps.first_day), 0
        )) as followed_days
    from long_gaps
    cross join {{ spans }} as spans
    group by long_gaps.kind, long_gaps.first_day, long_gaps.last_day
)

select
    'complete_tables' as check_name,
    origins.input_table || ': it has next to no coded ' || followed_gaps.kind || ' claims from '
    || {{ format_day('followed_gaps.first_day') }} || ' to '
    || {{ format_day('followed_gaps.last_day') }}
    || '. Add them, or set `data_start` and `data_end` to a period that is complete.' as message
from followed_gaps
inner join {{ source('evimart', 'origins') }} as origins on followed_gaps.kind = origins.kind
cross join study_period
where
    study_period.patient_count >= 20  -- as for the smallest arm that is analysed
    and followed_gaps.followed_days > 0.01 * study_period.total_days
