-- A numbered name, such as ABILITY-3, becomes the entry `ABILITY 3` of `trial_series`. An article
-- on several trials of a series has one entry for all, such as `MOBILE 1+2`.
{% set member %}(\pL{3,})-(\d{1,3}[A-Z]?|[A-Z])${% endset %}

with names as (
    select
        articles.article_id,
        linkage_names.names,
        linkage_names.title_names,
        if(extracts.condition_in_title > 0, extracts.condition_in_text, 0) as condition_bits
    from {{ ref('int_linkage__names') }} as linkage_names
    inner join {{ ref('int_linkage__articles') }} as articles
        on linkage_names.article = articles.article
    inner join {{ ref('int_linkage__extracts') }} as extracts
        on linkage_names.article = extracts.article
    where articles.variant = ''
),

mentions as (
    select
        *,
        unnest(names) as name
    from names
),

members as (
    select
        article_id,
        regexp_extract(name, '{{ member }}', 1) as stem,
        regexp_extract(name, '{{ member }}', 2) as suffix,
        list_contains(title_names, name) as is_in_title
    from mentions
    where regexp_matches(name, '{{ member }}')
),

series as (
    select
        article_id,
        stem || ' ' || coalesce(
            string_agg(distinct suffix, '+' order by suffix) filter (is_in_title), min(suffix)
        ) as entry
    from members
    group by article_id, stem
    -- An abstract that names several may cite the others as background.
    having bool_or(is_in_title) or count(distinct suffix) = 1
),

lists as (
    select
        article_id,
        list(entry order by entry) as trial_series
    from series
    group by article_id
)

select
    names.article_id,
    names.names as trial_names,
    coalesce(lists.trial_series, []) as trial_series,
    list_sort(list_distinct([
        {% for condition in evimart.get_condition_patterns() %}
            if(names.condition_bits & {{ 2 ** loop.index0 }} > 0, '{{ condition }}', null)
            {{- ',' if not loop.last }}
        {% endfor %}
    ])) as conditions
from names
left join lists on names.article_id = lists.article_id
