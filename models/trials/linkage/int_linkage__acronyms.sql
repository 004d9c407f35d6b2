-- Each article's acronyms, and the words that stand where a trial's name does.
{% set acronym = evimart.get_acronym_pattern() %}
{% set name %}({{ acronym }}(?: [A-Z]{2,}(?:-[A-Z0-9]+)*)?(?: (?:\d{1,3}|I+))?){% endset %}
{% set design -%}
    (?i:(?:(?:randomi[sz]ed|(?:placebo.)?controlled|clinical|pilot|phase.\w+|extension|ancillary|
    multi-?cent\w+|double.blind|open.label|pivotal|prospective),?\s)*)
{%- endset %}
{% set design = design.split() | join %}
{% set trial %}{{ design }}(?i:trial|study|investigators|registry)\b{% endset %}
{% set member %}\b([A-Z]{4,}[ -](?:\d|[A-Z]))\b{% endset %}
{% set series %}\b([A-Za-z][A-Za-z-]{2,}[ -])(\d|I+),? (?:and|AND|&) -?(\d|I+)\b{% endset %}

with expanded as (
    select
        texts.article,
        articles.topic,
        if(articles.acronym is null, [], [articles.acronym]) as registered,
        -- `MOBILE 1 and 2` names two trials.
        regexp_replace(texts.title, '{{ series }}', '\1\2 and \1\3', 'g') as title,
        concat_ws(
            '. ',
            regexp_replace(texts.abstract, '{{ series }}', '\1\2 and \1\3', 'g'),
            array_to_string(articles.group_authors, '. ')
        ) as body
    from {{ ref('int_linkage__texts') }} as texts
    inner join {{ ref('int_linkage__articles') }} as articles on texts.article = articles.article
),

cased as (
    select
        *,
        -- In a title typed mostly in capitals, nothing stands out as an acronym.
        if(len(regexp_extract_all(title, '[A-Z]')) > 0.6 * length(title), '', title) as heading,
        concat_ws('. ', heading, body) as text
    from expanded
),

extracted as materialized (
    select
        article,
        topic,
        lower(title) as title,
        registered
        || regexp_extract_all(text, '{{ name }}[)\]]? {{ trial }}', 1)
        || regexp_extract_all(text, '{{ member }}(?:,? and|,| &) {{ name }}', 1)
        || regexp_extract_all(text, '{{ member }} {{ design }}(?:trials|studies|cohort)', 1)
        || regexp_extract_all(text, '(?i:trial|study) [(\[]{{ name }}[)\];,]', 1) as declared,
        registered
        || regexp_extract_all(heading, '[(\[]{{ name }}[)\]](?::| -|\.?$)', 1)
        || regexp_extract_all(heading, '(?:^|from |of |: )(?:[Tt]he )?{{ name }}(?::|\.?$)', 1)
            as set_apart,
        regexp_extract_all(
            lower(title), '([a-z][a-z0-9-]{2,}(?: \d)?)[)\]]? {{ trial }}', 1
        ) as before_trial,
        regexp_extract_all(
            lower(title), '(?:from|of|in|:) the ([a-z][a-z0-9-]{2,}(?: \d)?) {{ trial }}', 1
        ) as uncased,
        regexp_extract_all(text, '{{ acronym }}')
        || regexp_extract_all(text, '{{ acronym }} (?:\d|I+)\b') as acronyms,
        regexp_extract_all(heading, '{{ acronym }}') as title_acronyms
    from cased
)

select
    {% for column in (
        'declared', 'set_apart', 'before_trial', 'uncased', 'acronyms', 'title_acronyms'
    ) %}
        {{ evimart.normalize_names(column) }} as {{ column }},
    {% endfor %}
    article,
    topic,
    title
from extracted
