-- One row per author of an article, read from `Smith, John A`, `Smith JA`, `J. A. Smith`,
-- `Smith John` or `John Smith`.
{% set initials %}(?:\p{Lu}[ .-]*){1,4}{% endset %}

with entries as (
    select
        article,
        topic,
        unnest(authors) as author,
        generate_subscripts(authors, 1) as author_index,
        len(authors) as author_count
    from {{ ref('int_linkage__articles') }}
),

people as (
    select
        article,
        topic,
        author_index,
        trim(regexp_replace(strip_accents(author), ',? (II|III|MD|PhD)$|[^\pL ,.-]', '', 'g'))
            as name
    from entries
    -- A consortium's thousand names would outweigh the rest.
    where author_index <= 60 or author_index > author_count - 5
),

styles as (
    select
        *,
        -- `Olde Engberink RH` and `Sipes Angela C` are told apart by the names beside them.
        avg(regexp_matches(name, ',| {{ initials }}$')::int) over (partition by article) >= 0.75
            as is_initialled,
        -- Most lists have a comma in each name, and need none of the slower patterns.
        bool_or(name not like '%,%') over (partition by article) as is_ambiguous,
        if(
            is_ambiguous and is_initialled,
            regexp_replace(name, '^([^,]*?) ({{ initials }})$', '\1,\2'),
            name
        ) as delimited,
        delimited like '%,%' as is_surname_first,
        not is_surname_first and regexp_matches(name, '(^| )\p{Lu}{1,2}[ .].*\p{Ll}$')
            as is_surname_last
    from people
),

keyed as materialized (
    select
        regexp_extract(
            delimited,
            '^([^,]*,|(?:(?i:van|von|de|der|den|da|di|del|el|al|le|la) )*\S+)(.*)$',
            ['surname', 'given']
        ) as surname_first,
        regexp_extract(if(is_ambiguous, name, null), '^(.*)[ .](\S+)$', ['given', 'surname'])
            as surname_last,
        {% for parsing in ('surname_first', 'surname_last') %}
            -- The last word alone, as sources disagree on where `van der` belongs.
            string_split(
                rtrim(translate(lower({{ parsing }}['surname']), ',.-', '  ')), ' '
            )[-1]
            || ' ' || lower(regexp_extract({{ parsing }}['given'], '\pL'))
                as {{ parsing }}_key,
        {% endfor %}
        *
    from styles
),

-- Two whole words can be in either order. The rest of the search often says which.
unambiguous as (
    select distinct
        topic,
        if(is_surname_last, surname_last_key, surname_first_key) as person
    from keyed
    where is_surname_first or is_surname_last
),

votes as (
    select
        keyed.*,
        sum((as_last.person is not null)::int - (as_first.person is not null)::int)
            over (partition by keyed.article)
        > 0 as is_list_reversed
    from keyed
    left join unambiguous as as_first
        on keyed.topic = as_first.topic and keyed.surname_first_key = as_first.person
    left join unambiguous as as_last
        on keyed.topic = as_last.topic and keyed.surname_last_key = as_last.person
),

chosen as (
    select
        article,
        topic,
        author_index,
        is_surname_last or (is_list_reversed and not is_surname_first) as is_reversed,
        if(is_reversed, surname_last_key, surname_first_key) as person,
        trim(if(is_reversed, surname_last['given'], surname_first['given'])) as given
    from votes
    where length(person) > 2
    qualify row_number() over (partition by article, person order by author_index) = 1
)

select
    article,
    person,
    lower(regexp_replace(given, '\P{Lu}', '', 'g')) as capitals,
    if(length(capitals) between 1 and 3, capitals, lower(left(given, 1))) as initials,
    lower(regexp_extract(replace(given, '-', ''), '^\p{Lu}\p{Ll}{2}\pL*')) as given_name,
    count(*) over (partition by topic, person) as article_count,
    author_index = min(author_index) over (partition by article) as is_first,
    author_index = max(author_index) over (partition by article) as is_last
from chosen
