{{ config(tags='handoff') }}

{% set cohort, definitions = ref('int_cohort__index_dates'), source('evimart', 'outcomes') %}
with events as (
    select
        lists.outcome_key,
        cohort.member_index,
        events.event_day - cohort.index_day as event_day,
        0e0 as amount,
        false as is_death
    from {{ ref('int_cohort__events') }} as events
    inner join {{ source('evimart', 'lists') }} as lists on events.list_key = lists.list_key
    inner join {{ cohort }} as cohort on events.patient_key = cohort.patient_key
    where lists.role = 'outcome'

    {% for kind, column in {'death': 'death_day', 'regimen_change': 'change_day'}.items() %}
        union all

        select
            definitions.outcome_key,
            cohort.member_index,
            cohort.{{ column }} as event_day,
            0e0 as amount,
            {{ kind == 'death' }} as is_death
        from {{ cohort }} as cohort
        cross join {{ definitions }} as definitions
        where definitions.includes_{{ kind }}
    {% endfor %}

    union all

    select
        definitions.outcome_key,
        cohort.member_index,
        {{ to_day_number('costs.cost_date') }} - cohort.index_day as event_day,
        costs.amount,
        false as is_death
    from ({{ union_layouts('costs') }}) as costs
    inner join {{ cohort }} as cohort on costs.patient_id = cohort.patient_id
    cross join {{ definitions }} as definitions
    where
        definitions.measure = 'cost'
        and costs.amount is not null
        and definitions.benefit <> case when costs.is_pharmacy then 'medical' else 'pharmacy' end
),

-- A death counts even before first_day. The washout includes day 0 unless follow-up does.
relevant as (
    select
        events.*,
        definitions.measure,
        events.event_day < definitions.first_day and not events.is_death as is_prior
    from events
    inner join {{ definitions }} as definitions on events.outcome_key = definitions.outcome_key
    where
        events.event_day >= case when events.is_death then 0 else definitions.first_day end
        or events.event_day between -nullif(definitions.washout_days, 0) and 0
),

marked as (
    select
        *,
        bool_or(is_prior) over (partition by outcome_key, member_index) as has_prior
    from relevant
)

select
    outcome_key,
    member_index,
    cast(min(event_day) as int) as event_day,
    case when measure = 'cost' then round(sum(amount), 6) else 1e0 end as value,
    has_prior as is_prior
from marked
group by
    outcome_key, member_index, measure, has_prior,
    case when measure <> 'first_event' and not has_prior then event_day end
