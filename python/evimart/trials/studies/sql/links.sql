-- One row per join within a group, with its reason.
with listed as (
    select
        cluster_id,
        article_id as article_id_a,
        unnest(joins) as link
    from groups
),

joins as (
    select
        cluster_id,
        article_id_a,
        link['article_id'] as article_id_b,
        link['basis'] as basis
    from listed
)

select
    joins.cluster_id,
    joins.article_id_a,
    joins.article_id_b,
    joins.basis,
    pairs.probability,
    case joins.basis
        when 'reviewer' then 'A reviewer decided that they report the same trial'
        when 'notice' then 'One is a notice about the other'
        when 'version' then 'One updates or republishes the other'
        when 'indirect' then 'Both were linked to a report that has left the study'
        when 'model' then pairs.reason
        else 'Both name ' || array_to_string(
            list_sort(list_intersect(article_a.named_numbers, article_b.named_numbers)), ', '
        )
    end as reason
from joins
inner join articles as article_a on joins.article_id_a = article_a.article_id
inner join articles as article_b on joins.article_id_b = article_b.article_id
left join pairs
    on joins.article_id_a = pairs.article_id_a and joins.article_id_b = pairs.article_id_b
