-- One row per question, with the expected number of wrong or missing links that it is about.
-- A question names the articles that best represent two groups, or two parts of one.
with linkable as (
    select
        article_id,
        cluster_id,
        centrality,
        list_transform(registrations, lambda entry: entry.registry) as registries,
        trial_series
    from articles
    where not is_set_aside and kind <> 'review'
),

cluster_pairs as (
    select
        least(article_a.cluster_id, article_b.cluster_id) as low,
        greatest(article_a.cluster_id, article_b.cluster_id) as high,
        sum(pairs.probability) as expected_gain,
        max(pairs.probability) as max_probability,
        -- Centrality counts for more, as the answer is applied to the whole groups.
        arg_max(
            (pairs.article_id_a, pairs.article_id_b),
            (
                pow(pairs.probability, 0.3) * article_a.centrality * article_b.centrality,
                pairs.article_id_a,
                pairs.article_id_b
            )
        ) as ends
    from pairs
    inner join linkable as article_a on pairs.article_id_a = article_a.article_id
    inner join linkable as article_b on pairs.article_id_b = article_b.article_id
    -- Given the two ids to compare, DuckDB would join every article to every other on them.
    where pairs.probability >= 0.01 and low <> high
    group by low, high
    having expected_gain >= 0.1 and max_probability >= 0.05
),

-- Two groups are settled if a reviewer separated them, or if both name trials of one registry or
-- numbered trials of one series.
separated as (
    select
        least(article_a.cluster_id, article_b.cluster_id) as low,
        greatest(article_a.cluster_id, article_b.cluster_id) as high
    from decisions
    inner join linkable as article_a on decisions.article_id_a = article_a.article_id
    inner join linkable as article_b on decisions.article_id_b = article_b.article_id
    where decisions.decision in ('different', 'not_in_study')
),

identified as (
    select
        cluster_id,
        flatten(list(registries)) as registries,
        flatten(list(trial_series)) as series,
        list_transform(series, lambda name: split_part(name, ' ', 1)) as stems
    from linkable
    where
        (len(registries) > 0 or len(trial_series) > 0)
        and cluster_id in (select unnest([low, high]) from cluster_pairs)
    group by cluster_id
),

questions as (
    select
        cluster_pairs.ends[1] as article_id_a,
        cluster_pairs.ends[2] as article_id_b,
        false as is_grouped,
        cluster_pairs.expected_gain
    from cluster_pairs
    anti join separated using (low, high)
    left join identified as a on cluster_pairs.low = a.cluster_id
    left join identified as b on cluster_pairs.high = b.cluster_id
    where not coalesce(
        list_has_any(a.registries, b.registries)
        or (list_has_any(a.stems, b.stems) and not list_has_any(a.series, b.series)),
        false
    )
    union all
    select
        article_id as article_id_a,
        question.article_id as article_id_b,
        true as is_grouped,
        question.expected_gain
    from (select article_id, unnest(split_questions) as question from groups)
    where question.expected_gain >= 0.3
)

select
    questions.article_id_a,
    questions.article_id_b,
    coalesce(pairs.probability, 0) as probability,
    questions.is_grouped,
    coalesce(pairs.reason, 'close to the same reports') as reason,
    round(questions.expected_gain, 4) as expected_gain
from questions
left join pairs using (article_id_a, article_id_b)
