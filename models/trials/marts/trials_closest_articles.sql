-- The ten articles likeliest to report the same trial as each article or registry entry.
-- A table, so that it is computed while Python groups the articles, and not while publishing.
{{ config(materialized='table') }}

with directed_pairs as not materialized (
    {% for own, other in (('a', 'b'), ('b', 'a')) %}
        select
            article_id_{{ own }} as article_id,
            article_id_{{ other }} as neighbour_id,
            probability as unrounded,
            text_similarity,
            reason
        from {{ ref('int_linkage__explained_pairs') }}
        {{ 'union all' if loop.first }}
    {% endfor %}
),

-- Ranking only the pairs from here up is three times quicker.
cutoffs as (
    select
        article_id,
        list_min(max(unrounded, 10)) as cutoff
    from directed_pairs
    group by article_id
)

select
    pairs.article_id,
    pairs.neighbour_id,
    row_number() over (
        partition by pairs.article_id order by pairs.unrounded desc, pairs.neighbour_id asc
    )::int as rank,
    round(pairs.unrounded, 6) as probability,
    pairs.text_similarity::double as text_similarity,
    pairs.reason
from directed_pairs as pairs
inner join cutoffs on pairs.article_id = cutoffs.article_id and pairs.unrounded >= cutoffs.cutoff
qualify rank <= 10
