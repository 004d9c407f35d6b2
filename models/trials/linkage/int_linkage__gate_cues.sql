-- What an article's publication types and wording say about whether it reports a trial. The cues
-- are words of method, never of subject, so that the gate carries over to any field of medicine.
{{ config(materialized='view') }}

{% set cues -%}
    non-?randomi|randomi|randomly|placebo|double.blind|single.blind|blinded|masked|open.label|
    cross-?over|parallel|trials|trial|controlled|control.group|usual.care|sham|assigned|allocat|
    enrol|recruit|phase.[i1-4]|primary.(?:end|outcome)|secondary.(?:end|outcome|analys)|post.?hoc|
    intention.to|non-?inferior|baseline|efficacy|safety|tolera|adverse|versus|compar|effect.of|
    effects.of|pilot|feasibility|protocol|multi-?cent|single.arm|dose|daily|weeks|received|treated|
    treatment|therapy|intervention|patients|participants|volunteers|subjects|follow-up|will.be|
    prospective|retrospective|cohort|observational|cross-sectional|case-control|case.report|
    case.series|a.case|year-old|registry|database|records|survey|interview|prevalence|incidence|
    associat|risk.factor|diagnos|systematic|meta-analys|review|searched|literature|studies|
    guideline|consensus|recent|discuss|here|mice|mouse|rats|rabbits|dogs|animal|in.vitro|cells|
    cadaver|specimens|expression|model|study
{%- endset %}
{% set pattern %}\b(?:{{ cues.split() | join }}){% endset %}

with articles as (
    select
        *,
        lower(array_to_string(publication_types, ';')) as types,
        regexp_matches(types, 'trial($|[;,]| protocol)') or kind = 'registry_entry'
            as has_trial_type,
        len(mesh) > 0 and types != '' as is_indexed
    from {{ ref('int_records__articles') }}
)

select
    article_id,
    coalesce(has_trial_type, false) as has_trial_type,
    coalesce(is_indexed, false) as is_indexed,
    list_distinct(
        [
            'title: ' || cue
            for cue in regexp_extract_all(lower(coalesce(title, '')), '{{ pattern }}')
        ]
        || regexp_extract_all(lower(coalesce(abstract, '')), '{{ pattern }}')
        || if(abstract is null, ['no abstract'], [])
    ) as cues,
    -- For fitting. Few unindexed articles are trials, once those that say so are left out.
    case
        when has_trial_type then true
        when is_indexed then false
        when label is not null then true
        when len(registry_numbers) > 0 or regexp_matches(lower(title), 'randomi|trial\b') then null
        when types != '' then false
    end as is_trial
from articles
