-- Authors that a candidate pair shares: the same surname, and initials and given names of which
-- one continues the other. `Wang XY` can be `Wang X` but not `Wang XZ`.
select
    pairs.article_a,
    pairs.article_b,
    count(*)::int as shared_authors,
    sum(1 / (a.article_count - 1)) as evidence,
    count(*) filter (length(a.person) > 7)::int as shared_long_names,
    sum(a.is_first::int + b.is_first::int)::int as shared_first_authors
from {{ ref('int_linkage__candidates') }} as pairs
left join {{ ref('int_linkage__authors') }} as a on pairs.article_a = a.article
left join {{ ref('int_linkage__authors') }} as b
    on pairs.article_b = b.article and a.person = b.person
where
    pairs.person_cosine > 0
    and coalesce(
        (starts_with(a.initials, b.initials) or starts_with(b.initials, a.initials))
        and (starts_with(a.given_name, b.given_name) or starts_with(b.given_name, a.given_name)),
        false
    )
group by pairs.article_a, pairs.article_b
