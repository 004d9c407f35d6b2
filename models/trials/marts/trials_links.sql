select
    cluster_id,
    article_id_a,
    article_id_b,
    basis,
    probability,
    reason
from {{ ref('int_studies__links') }}
