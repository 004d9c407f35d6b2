{%- set labels = {
    'records': 'Records identified',
    'unreadable': 'Records too damaged to read',
    'deleted': 'Records that PubMed has deleted',
    'duplicates': 'Duplicate records removed',
    'reports': 'Reports',
    'set_aside': 'Reports set aside as unlikely to be trials',
    'studies': 'Studies',
    'several_reports': 'Studies with several reports',
    'pooled': 'Studies that only pool or review other trials',
    'database_records': 'Records identified from databases',
    'register_records': 'Records identified from registers',
    'screened': 'Records screened',
    'excluded_screening': 'Records excluded on title and abstract',
    'excluded_full_text': 'Reports excluded on full text',
    'excluded_unstaged': 'Reports excluded at an unstated stage',
    'awaiting_decision': 'Screened reports in conflict or awaiting their full text',
    'included_reports': 'Reports included',
    'included_studies': 'Studies included',
} -%}

with records as (
    select
        count(*) as records,
        count(*) filter (status = 'unreadable') as unreadable,
        count(*) filter (status = 'deleted') as deleted,
        count(*) filter (status in ('duplicate', 'replaced')) as duplicates,
        count(*) filter (status = 'read') as reports,
        count(*) filter (source_type = 'database') as database_records,
        count(*) filter (source_type = 'register') as register_records
    from {{ ref('trials_records') }}
    where status <> 'screening'
),

screened_articles as (
    select
        screening_decision as decision,
        screening_stage as stage
    from {{ ref('int_records__articles') }}
    where screening_decision <> 'undecided' or screening_stage = 'full_text'
),

screening as (
    select
        count(*) as screened,
        count(*) filter (decision = 'excluded' and stage = 'title_abstract') as excluded_screening,
        count(*) filter (decision = 'excluded' and stage = 'full_text') as excluded_full_text,
        count(*) filter (decision = 'excluded' and stage is null) as excluded_unstaged,
        count(*) filter (decision in ('conflict', 'undecided')) as awaiting_decision,
        count(*) filter (decision = 'included') as included_reports
    from screened_articles
),

counts as (
    select
        stage,
        count
    from records unpivot (count for stage in (columns(*)))
    union all
    select
        stage,
        count
    from screening unpivot (count for stage in (columns(*)))
    union all
    select
        stage,
        count
    from {{ ref('int_studies__counts') }}
),

stages (step, stage, label) as (
    values
    {% for stage, label in labels.items() %}
            ({{ loop.index }}, '{{ stage }}', '{{ label }}'){{ ',' if not loop.last }}
    {% endfor %}
)

select
    stages.step,
    stages.stage,
    stages.label,
    counts.count::int as count
from stages
inner join counts on stages.stage = counts.stage
cross join screening
-- The stages of screening are published only if there was any.
where screening.screened > 0 or stages.step <= {{ (labels | list).index('screened') }}
