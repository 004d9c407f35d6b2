-- Each article's text in one spelling. A placeholder is missing text, and a publisher's
-- copyright line says nothing about the trial.
{% set dash %}â€[\x{80}-\x{9f}]|[‐‑‒–—−]{% endset %}
{% set markup %}</?(i|b|em|su[bp]|p|h4|br|inf)>|&[a-z]+;|[\t\r\n\x{a0}\x{2002}-\x{200a}]{% endset %}
{% set copyright %}(Copyright )?(A?©|\([cC]\) 20\d\d).*{% endset %}
{% set placeholder -%}
    (?i)^\W*(n/?a|none|unknown|untitled|(no )?(abstract|title)? ?(is )?(not |un)?(available)?)\W*$
{%- endset %}

{# strip_accents is slow on any text that isn't ASCII, and most have only symbols such as these. #}
{% set accent %}[^\x00-\x{bf}×αβγκμχ‘’“”≤≥™\x{2002}-\x{200a}]{% endset %}

with hyphenated as materialized (
    select
        {% for column in ('title', 'abstract') %}
            regexp_replace({{ column }}, '{{ dash }}', '-', 'g') as {{ column }},
        {% endfor %}
        article
    from {{ ref('int_linkage__articles') }}
    anti join {{ ref('int_linkage__cached_extracts') }} using (article)  -- noqa: ST07
),

normalized as (
    select
        {% for column in ('title', 'abstract') %}
            regexp_replace(
                if(
                    regexp_matches({{ column }}, '{{ accent }}'),
                    strip_accents({{ column }}),
                    {{ column }}
                ),
                '{{ markup }}', ' ', 'g'
            ) as {{ column }},
        {% endfor %}
        article
    from hyphenated
),

trimmed as (
    select
        {% for column in ('title', 'abstract') %}
            case
                when regexp_matches({{ column }}, '{{ placeholder }}') then null
                when regexp_matches({{ column }}, '{{ copyright }}')
                    then
                        left({{ column }}, -410)
                        || regexp_replace(right({{ column }}, 410), '{{ copyright }}', '')
                else {{ column }}
            end as {{ column }},
        {% endfor %}
        article
    from normalized
),

texts as (
    select
        {% for column in ('title', 'abstract') %}
            regexp_replace(replace({{ column }}, '·', '.'), '(\d),(\d{3})', '\1\2', 'g')
                as {{ column }},
        {% endfor %}
        article
    from trimmed
)

select
    article,
    coalesce(title, '') as title,
    nullif(abstract, '') as abstract,
    concat_ws('. ', nullif(title, ''), nullif(abstract, '')) as text
from texts
