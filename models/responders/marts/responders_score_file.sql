select score_file as document
from {{ ref('int_study__validation') }}
where score_file is not null
