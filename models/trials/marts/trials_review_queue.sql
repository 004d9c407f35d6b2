select
    rank,
    article_id_a,
    article_id_b,
    probability,
    is_grouped,
    reason,
    expected_gain
from {{ ref('int_studies__review_queue') }}
