select
    article_id,
    registry,
    number,
    url,
    is_own,
    trial_cluster_id
from {{ ref('int_studies__registrations') }}
