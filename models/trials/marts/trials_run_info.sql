select
    kind,
    name,
    value
from {{ ref('search_record') }}
