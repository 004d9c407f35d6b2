select
    row_number,
    article_id_a,
    article_id_b,
    decision,
    status,
    note,
    decided_at,
    decision_id,
    label,
    reports,
    title_a,
    title_b
from {{ ref('int_studies__decisions') }}
