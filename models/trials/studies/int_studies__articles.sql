{% set secondary_title -%}
    post.?hoc|(secondary|exploratory|subgroup|interim|pooled|integrated|ancillary).(analys|stud)|
    sub.?(study|analys)|follow.?up|extension|long.?term|
    \b(two|three|five|ten|[2-9]|10).year\b|cost.?effective|economic|
    baseline.(charact|demogr)|predict(or|ive)|stratified|(irrespective|regardless).of|by.baseline|
    (analysis|insights|data|findings).(from|of.the)|patient.reported|
    ^(the.)?role.of|^(\w+.)?(reply|response).to
{%- endset %}
{% set secondary_abstract -%}
    \b(this|present|current).(pre-?specified.)?(post.?hoc|secondary|exploratory|pooled).
    analysis|this.sub-?(study|set|group)|parent.(trial|study)
{%- endset %}

with version_links as (
    select
        article_id,
        unnest(version_ids) as identifier
    from {{ ref('int_records__articles') }}
),

identifiers as (
    select
        article_id,
        unnest(identifiers) as identifier
    from {{ ref('int_records__articles') }}
),

versions as (
    select
        version_links.article_id,
        min(identifiers.article_id) as version_of_article_id
    from version_links
    inner join identifiers on version_links.identifier = identifiers.identifier
    where version_links.article_id <> identifiers.article_id
    group by version_links.article_id
),

notices as (
    -- One notice can retract several trials' reports, and must not join them.
    select
        notice_id,
        min(article_id) as corrects_article_id
    from {{ ref('int_studies__notice_targets') }}
    group by notice_id
),

targets_of_notices as (
    select
        targets.article_id,
        bool_or(notices.kind = 'retraction') as is_retracted
    from {{ ref('int_studies__notice_targets') }} as targets
    inner join {{ ref('int_records__articles') }} as notices
        on targets.notice_id = notices.article_id
    group by targets.article_id
),

previous as (
    select
        article_id,
        min(study_id) as study_id
    from {{ ref('int_studies__previous_reports') }}
    where not is_retired
    group by article_id
),

gate as (
    select coalesce((settings ->> 'min_trial_probability')::double, 0) as min_probability
    from {{ ref('search_settings') }}
)

select
    articles.article_id,
    (row_number() over (order by articles.article_id))::int as article_number,
    articles.kind,
    articles.title,
    articles.year,
    articles.authors[:1] as authors,
    articles.group_authors[:1] as group_authors,
    articles.is_pooled,
    articles.mentions_platform_trial,
    articles.screening_decision,
    previous.study_id as previous_study_id,
    articles.registry_numbers,
    [entry['number'] for entry in articles.registrations] as named_numbers,  -- noqa: RF02
    notices.corrects_article_id,
    versions.version_of_article_id,
    names.trial_names,
    names.trial_series,
    names.conditions,
    coalesce(
        regexp_matches(articles.title, '(?i){{ secondary_title.split() | join }}')
        -- A main report's title gives the design, and not only the trial that it comes from.
        or (
            regexp_matches(articles.title, '(?i)(results|outcomes) (from|of the)')
            and not regexp_matches(articles.title, '(?i)randomi|controlled|primary|phase')
        )
        or regexp_matches(articles.abstract, '(?i){{ secondary_abstract.split() | join }}'),
        false
    ) as is_secondary_analysis,
    articles.is_retracted or coalesce(targets_of_notices.is_retracted, false) as is_retracted,
    round(scores.trial_probability::double, 6) as trial_probability,
    articles.kind <> 'registry_entry'
    and notices.notice_id is null
    and coalesce(scores.trial_probability < gate.min_probability, false) as is_set_aside
from {{ ref('int_records__articles') }} as articles
cross join gate
left join {{ ref('int_linkage__gate') }} as scores on articles.article_id = scores.article_id
inner join {{ ref('int_studies__names') }} as names on articles.article_id = names.article_id
left join versions on articles.article_id = versions.article_id
left join previous on articles.article_id = previous.article_id
left join notices on articles.article_id = notices.notice_id
left join targets_of_notices on articles.article_id = targets_of_notices.article_id
