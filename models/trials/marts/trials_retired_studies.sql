select
    study_id,
    label,
    merged_into_study_id,
    article_ids
from {{ ref('int_studies__register') }}
where cluster_id is null
