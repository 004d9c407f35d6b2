-- Pairs whose probability of reporting one trial is not negligible. Any other pair counts as 0.
select
    article_id_a,
    article_id_b,
    -- Sums in parallel differ in their last bits, which would reorder ties from run to run.
    round(probability, 6) as probability,
    reason
from {{ ref('int_linkage__explained_pairs') }}
where probability >= 0.001
