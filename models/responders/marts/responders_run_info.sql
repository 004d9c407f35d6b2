select
    kind,
    name,
    value
from {{ ref('study_record') }}
