-- The words of each article's title and whole text, in order, less function words and numbers.
-- A word is the hash of its first seven letters, which joins most of its forms and spellings.
{% set function_words -%}
    the|and|for|with|was|were|that|this|from|are|has|have|had|not|but|than|been|these|which|their|
    who|our|its|into|also|may|can|will|both|each|there|between|among|after|versus|using|during|
    [a-z]{1,2}|\d+
{%- endset %}
{% set separator %}[^\pL\pN]+(?:(?:{{ function_words.split() | join }})[^\pL\pN]+)*{% endset %}

with normalized as (
    select
        {% for column in ('title', 'text') %}
            regexp_replace(
                ' ' || replace(replace(lower({{ column }}), 'ae', 'e'), 'ise', 'ize') || ' ',
                '{{ separator }}', ' ', 'g'
            ) as {{ column }},
        {% endfor %}
        article
    from {{ ref('int_linkage__texts') }}
)

select
    {% for column in ('title', 'text') %}
        [
            hash(left(if(ends_with(word, 's'), rtrim(word, 's'), word), 7))
            for word in string_split({{ column }}, ' ') if word != ''
        ] as {{ column }}_words,
    {% endfor %}
    article
from normalized
