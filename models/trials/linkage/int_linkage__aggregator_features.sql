-- The paper's features, one row per candidate pair; empty unless its model is asked for or trained.
with pairs as (
    select
        pair_index,
        article_a,
        article_b,
        word_cosine,
        affiliation_cosine,
        shared_authors,
        shares_grant,
        shares_email
    from {{ ref('int_linkage__pair_features') }}
    where
        (select (run.request ->> 'training') = 'true' from {{ ref('run_request') }} as run)
        or (
            select (search.settings ->> 'model') = 'aggregator'
            from {{ ref('search_settings') }} as search
        )
),

-- PubMed's related articles, imitated within the search.
directed_pairs as (
    select
        article_a,
        article_b,
        word_cosine,
        unnest([article_a, article_b]) as article
    from pairs
    where word_cosine > 0
),

ranks as (
    select
        *,
        rank() over (partition by article order by word_cosine desc) as match_rank
    from directed_pairs
),

related as (
    select
        article_a,
        article_b,
        min(match_rank) as match_rank
    from ranks
    where match_rank <= 20
    group by article_a, article_b
),

-- The linter takes the variable of a list comprehension for a column.
-- noqa: disable=RF02
articles as materialized (
    select
        articles.article,
        names.title_acronyms,
        names.acronyms,
        articles.substances,
        [type for type in articles.publication_types if type not ilike 'journal article'] as types,
        list_distinct([
            regexp_replace(
                regexp_replace(
                    regexp_extract(address, '([a-z][a-z ]*)[^a-z]*$', 1), '^united states.*', 'usa'
                ),
                '^(united kingdom|england|scotland|wales)$', 'uk'
            )
            for address in string_split(extracts.affiliations, ';') if address like '%,%'
        ]) as countries
    from {{ ref('int_linkage__articles') }} as articles
    inner join {{ ref('int_linkage__extracts') }} as extracts on articles.article = extracts.article
    inner join {{ ref('int_linkage__names') }} as names on articles.article = names.article
)
-- noqa: enable=RF02

select
    pairs.pair_index,
    pairs.article_a,
    pairs.article_b,
    ln(500 / coalesce(related.match_rank, 500)) as related_rank,
    pairs.shared_authors,
    pairs.affiliation_cosine,
    pairs.shares_grant,
    {% for list in ('title_acronyms', 'acronyms', 'countries', 'substances', 'types') %}
        if(
            len(a.{{ list }}) > 0 and len(b.{{ list }}) > 0,
            sqrt(len(list_intersect(a.{{ list }}, b.{{ list }}))),
            null
        ) as shared_{{ list }},
    {% endfor %}
    pairs.shares_email
from pairs
inner join articles as a on pairs.article_a = a.article
inner join articles as b on pairs.article_b = b.article
left join related on pairs.article_a = related.article_a and pairs.article_b = related.article_b
