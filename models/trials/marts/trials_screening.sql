select
    file,
    position,
    title,
    article_id,
    tool,
    decision,
    stage,
    reason
from {{ ref('int_records__screening') }}
