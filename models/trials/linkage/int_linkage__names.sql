-- The trial names that each article gives: words that are in a name's position in enough of the
-- search's articles that use them. A name keeps its suffix, as SELECT-1 is not SELECT-2.
{% set sources = 'declared set_apart uncased acronyms before_trial title_acronyms'.split() %}
{% set lower_case_sources = "('before_trial', 'word', 'phrase')" %}
with articles as (
    select
        article,
        topic,
        {{ sources | join(', ') }},
        regexp_extract_all(upper(title), '[A-Z0-9]+') as words
    from {{ ref('int_linkage__extracts') }}
),

title_words as (
    select
        article,
        topic,
        unnest(words) as word,
        unnest(words[2:]) as word_2,
        unnest(words[3:]) as word_3
    from articles
),

spellings as (
    {% for source in sources %}
        select
            article,
            topic,
            '{{ source }}' as source,
            unnest({{ source }}) as spelling
        from articles
        union all
    {% endfor %}
    -- The title's words and phrases, for names of several parts in any case.
    select
        article,
        topic,
        unnest(['word', 'phrase', 'phrase']) as source,
        unnest([word, word || '-' || word_2, word || '-' || word_2 || '-' || word_3]) as spelling
    from title_words
),

positioned as (
    select
        topic,
        replace(unnest(declared || set_apart || uncased), '-', '') as key
    from articles
),

mentions as materialized (
    select
        spellings.*,
        replace(spellings.spelling, '-', '') as key
    from spellings
    semi join positioned as known
        on spellings.topic = known.topic and replace(spellings.spelling, '-', '') = known.key
),

counts as (
    select
        topic,
        key,
        min(spelling) filter (source in ('declared', 'set_apart', 'uncased')) as name,
        count(distinct article) filter (source = 'declared') as declared_count,
        count(distinct article) filter (source in ('declared', 'set_apart')) as named_count,
        count(distinct article) filter (source in ('declared', 'set_apart', 'acronyms'))
            as acronym_count,
        count(distinct article) filter (source = 'uncased') as uncased_count,
        count(distinct article) filter (source not in {{ lower_case_sources }}) as explicit_count,
        count(distinct article) as article_count,
        -- One CONTROL trial must not lend its name to every `randomised control trial`.
        article_count - explicit_count > least(2 * explicit_count, 30) as is_common_word
    from mentions
    group by topic, key
),

lexicon as (
    select * from counts
    where
        (declared_count > 0 and declared_count >= 0.2 * acronym_count and length(key) > 4)
        or (declared_count > 0 and declared_count > 0.5 * acronym_count and length(key) > 2)
        or (named_count > 0 and named_count > 0.6 * acronym_count and length(key) > 4)
        or (uncased_count > 1 and uncased_count > 0.6 * article_count)
),

named as (
    select
        mentions.article,
        lexicon.name,
        bool_or(mentions.source not in ('declared', 'acronyms')) as is_in_title
    from mentions
    inner join lexicon on mentions.topic = lexicon.topic and mentions.key = lexicon.key
    where not (lexicon.is_common_word and mentions.source in {{ lower_case_sources }})
    group by mentions.article, lexicon.name
    -- A single word in lower case, such as `prevent`, is a name only before `trial`.
    having bool_or(mentions.source <> 'word' or length(mentions.key) > 9)
),

lists as (
    select
        article,
        list(name order by name) as names,
        list(name order by name) filter (is_in_title) as title_names
    from named
    group by article
)

select
    articles.article,
    {% for column in ('names', 'title_names') %}
        -- SELECT-2 is no mention of SELECT.
        [
            name for name in coalesce(lists.{{ column }}, [])  -- noqa: RF02
            if not contains(array_to_string(lists.names, ' '), name || '-')  -- noqa: RF02
        ] as {{ column }},
    {% endfor %}
    list_distinct(articles.acronyms || coalesce(lists.names, [])) as acronyms,
    articles.title_acronyms
from articles
left join lists on articles.article = lists.article
