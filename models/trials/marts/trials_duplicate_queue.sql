with near_matches as (
    select
        article_id,
        unnest(near_matches) as near_match
    from {{ ref('int_records__assignments') }}
),

pairs as (
    select
        least(near_matches.article_id, others.article_id) as article_id_a,
        greatest(near_matches.article_id, others.article_id) as article_id_b,
        max(near_matches.near_match['similarity']) as similarity,
        min(near_matches.near_match['reason']) as reason
    from near_matches
    inner join {{ ref('int_records__assignments') }} as others
        on near_matches.near_match['record_id'] = others.record_id
    group by article_id_a, article_id_b
)

select
    (row_number() over (order by similarity desc, article_id_a asc, article_id_b asc))::int as rank,
    article_id_a,
    article_id_b,
    round(similarity, 3) as similarity,
    reason
from pairs
