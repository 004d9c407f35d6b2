-- How far two articles share authors with the same third articles: the cosine between their lists
-- of author overlaps. It finds a trial's team where two of its reports have few names in common.
{{ config(materialized='view') }}

with directed_pairs as (
    {% for own, other in (('a', 'b'), ('b', 'a')) %}
        select
            article_{{ own }} as article,
            article_{{ other }} as third,
            round(evidence, 6) as overlap
        from {{ ref('int_linkage__pair_authors') }}
        {{ 'union all' if loop.first }}
    {% endfor %}
),

scaled as (
    select
        article,
        third,
        overlap / sqrt(sum(overlap * overlap) over (partition by article)) as weight
    from directed_pairs
    -- Keeps the join below in proportion to the search, however prolific a team.
    qualify row_number() over (partition by third order by overlap desc, article asc) <= 30
)

select
    a.article as article_a,
    b.article as article_b,
    sqrt(sum(a.weight * b.weight))::float as colleagues
from scaled as a
inner join scaled as b on a.third = b.third and a.article < b.article
group by a.article, b.article
