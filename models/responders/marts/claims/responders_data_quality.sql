select
    input_table,
    content,
    status,
    reason,
    row_count
from {{ ref('int_claims__data_quality') }}
