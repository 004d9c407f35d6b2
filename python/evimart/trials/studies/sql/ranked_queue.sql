select
    (row_number() over (order by expected_gain desc, article_id_a, article_id_b))::int as rank,
    *
from questions
