-- One row per article and a registry number that it names.
with named as (
    select
        article_id,
        cluster_id,
        len(registry_numbers) > 0 as is_own,
        unnest(registrations) as entry
    from articles
)

select
    article_id,
    entry['registry'] as registry,
    entry['number'] as number,
    entry['url'] as url,
    is_own,
    if(is_own, cluster_id, min(cluster_id) filter (is_own) over (partition by entry['number']))
        as trial_cluster_id
from named
