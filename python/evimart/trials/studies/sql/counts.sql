-- The PRISMA counts that depend on the groups. One row per stage.
with counts as (
    select
        coalesce(sum(reports) filter (is_set_aside), 0)::bigint as set_aside,
        count(*) filter (not is_set_aside) as studies,
        count(*) filter (not is_set_aside and reports > 1) as several_reports,
        count(*) filter (not is_set_aside and is_pooled) as pooled,
        count(*) filter (is_included) as included_studies
    from studies
)

select
    stage,
    count::int as count
from counts unpivot (count for stage in (columns(*)))
