with record_counts as (
    select
        article_id,
        count(*) filter (not is_screening_copy) as record_count
    from {{ ref('int_records__assignments') }}
    group by article_id
),

labels as (
    select
        screening.article_id,
        screening.stage,
        screening.decision,
        screening.reason,
        screening.decision = 'excluded'
        and coalesce(screening.reason ilike 'duplicate%', false) as is_excluded_as_duplicate,
        -- "Duplicate data" and "Duplicate publication" are about another article.
        record_counts.record_count > 1 and regexp_full_match(
            coalesce(screening.reason, ''), '(?i)duplicates?( (record|reference|citation)s?)?'
        ) as is_merged_copy
    from {{ ref('int_records__screening') }} as screening
    inner join record_counts on screening.article_id = record_counts.article_id
),

-- A copy that was excluded as a duplicate says nothing of the copy that was kept.
article_labels as (
    select * from labels
    qualify not is_excluded_as_duplicate or (
        not is_merged_copy
        and bool_and(is_excluded_as_duplicate) over (partition by article_id, stage)
    )
),

latest_labels as (
    select * from article_labels
    qualify rank() over (
        partition by article_id
        order by
            decision <> 'undecided' or stage is not distinct from 'full_text' desc,
            list_position(['title_abstract', null, 'full_text'], stage) desc,
            decision <> 'undecided' desc
    ) = 1
),

decisions as (
    select
        article_id,
        if(count(distinct decision) > 1, 'conflict', min(decision)) as decision,
        min(stage) as stage,
        string_agg(distinct reason, '; ' order by reason) as exclusion_reason
    from latest_labels
    group by article_id
),

-- Once the full-text inclusions are imported, passing the first stage includes no report.
staged as (
    select
        *,
        decision = 'included' and stage = 'title_abstract'
        and bool_or(decision = 'included' and stage = 'full_text') over () as awaits_full_text
    from decisions
)

select
    article_id,
    exclusion_reason,
    if(awaits_full_text, 'undecided', decision) as screening_decision,
    if(awaits_full_text, 'full_text', stage) as screening_stage
from staged
