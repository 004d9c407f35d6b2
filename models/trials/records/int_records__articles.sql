{%- set notices = "('erratum', 'retraction', 'expression_of_concern')" -%}
{% set platform_trial -%}
    \bplatform,?\s((randomi[sz]ed|controlled|clinical|adaptive|open.label),?\s)*(trial|protocol)|
    adaptive,?\s(randomi[sz]ed,?\s)?platform|master\sprotocol|multi.?arm,?\smulti.?stage|
    (umbrella|basket)\s(trial|study)
{%- endset %}

with records as (
    select
        exported.*,
        assignments.article_id,
        assignments.preference,
        assignments.identifiers,
        assignments.is_screening_copy
    from {{ ref('stg_exports__records') }} as exported
    inner join {{ ref('int_records__assignments') }} as assignments
        on exported.record_id = assignments.record_id
),

merged as (
    select
        article_id,
        {% for field in [
            'topic', 'label', 'title', 'abstract', 'journal', 'volume', 'issue', 'pages',
            'pmid', 'doi', 'url', 'year', 'identifiers', 'acronym', 'reference_type'
        ] %}
            arg_min({{ field }}, preference) as {{ field }},
        {% endfor %}
        {% for field in [
            'authors', 'group_authors', 'affiliations', 'grants', 'substances', 'mesh',
            'keywords', 'publication_types'
        ] %}
            arg_min({{ field }}, preference + 1e9 * (len({{ field }}) = 0)::int) as {{ field }},
        {% endfor %}
        {% for field in ['emails', 'corrects', 'corrected_by', 'version_ids', 'registrations'] %}
            list_sort(list_distinct(flatten(list({{ field }})))) as {{ field }},
        {% endfor %}
        arg_min(registrations[1], preference) filter (kind = 'registry_entry') as own_registration,
        list_sort(list(distinct parse_filename(file)) filter (not is_screening_copy)) as sources,
        count(*) filter (not is_screening_copy)::int as records,
        -- One database that knows a notice or a meeting's abstract outweighs those that don't,
        -- but PubMed indexes few abstracts, while CENTRAL calls many papers proceedings.
        coalesce(
            min(kind) filter (kind in {{ notices }}),
            min(kind) filter (kind = 'preprint'),
            arg_min(kind, preference) filter (format in ('PubMed XML', 'MEDLINE')),
            min(kind) filter (kind = 'conference_abstract'),
            arg_min(kind, preference)
        ) as kind,
        bool_or(is_retracted) as is_retracted,
        bool_or(mentions_pooling) as mentions_pooling
    from records
    group by article_id
),

-- One trial can have a number in each of several registries, but not two in one. So a registry
-- entry's secondary ids count only where they are alone in their registry.
registered as (
    select
        * exclude (own_registration, mentions_pooling, registrations, reference_type),
        case
            when kind <> 'registry_entry' then registrations
            else [own_registration] || list_filter(
                registrations,
                lambda r: r <> own_registration
                and len(list_filter(registrations, lambda s: s['registry'] = r['registry'])) = 1
            )
        end as registrations,
        kind <> 'registry_entry' and len(registrations) > 1 and (
            mentions_pooling
            or kind = 'review'
            or len(registrations)
            > list_unique(list_transform(registrations, lambda r: r['registry']))
        ) as is_pooled,
        case
            when kind = 'registry_entry' then 'ELEC'
            when kind = 'preprint' then 'UNPB'
            when kind = 'conference_abstract' then coalesce(reference_type, 'ABST')
            when reference_type in ('ABST', 'CONF', 'CPAPER') then 'JOUR'
            else coalesce(reference_type, 'JOUR')
        end as reference_type
    from merged
)

select
    registered.*,
    screened.screening_decision,
    screened.screening_stage,
    screened.exclusion_reason,
    registered.kind <> 'review' and regexp_matches(
        concat(registered.title, '. ', registered.abstract),
        '(?i){{ platform_trial.split() | join }}'
    ) as mentions_platform_trial,
    case
        when registered.is_pooled or registered.kind = 'review' then []
        else list_transform(registered.registrations, lambda r: r['number']) -- noqa: RF02
    end as registry_numbers
from registered
left join {{ ref('int_records__screening_decisions') }} as screened
    on registered.article_id = screened.article_id
