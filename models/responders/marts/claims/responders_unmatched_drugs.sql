select
    drug_name,
    looks_like,
    is_ignored,
    row_count
from {{ ref('int_claims__unmatched_drugs') }}
