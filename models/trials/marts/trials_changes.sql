with previous as (
    select
        article_id,
        previous_article_id,
        title,
        published_study_id as previous_study_id,
        published_label as previous_label
    from {{ ref('int_studies__previous_reports') }}
    where not is_retired
    -- Of duplicates that have been parted, one continues the report and the others are new.
    qualify row_number() over (
        partition by previous_article_id
        order by article_id = previous_article_id desc, article_id asc
    ) = 1
),

studies as (
    select
        study_id,
        label,
        title
    from {{ ref('trials_trials') }}
    where exists (select 1 from previous)
),

reports as (
    select
        coalesce(articles.article_id, previous.previous_article_id) as article_id,
        coalesce(articles.title, previous.title) as title,
        studies.study_id,
        studies.label,
        previous.previous_study_id,
        previous.previous_label
    from {{ ref('trials_articles') }} as articles
    inner join studies on articles.study_id = studies.study_id
    full join previous on articles.article_id = previous.article_id
),

report_changes as (
    select distinct
        case
            when previous_study_id is null then 'new_report'
            when study_id is null then 'removed_report'
            else 'moved_report'
        end as change,
        *
    from reports
    where study_id is distinct from previous_study_id
),

-- A previous study that keeps its id has split. One that lost its id was merged.
transfers as (
    select distinct
        if(survivors.study_id is null, 'merge', 'split') as change,
        studies.title,
        moves.study_id,
        moves.label,
        moves.previous_study_id,
        moves.previous_label
    from report_changes as moves
    inner join studies on moves.study_id = studies.study_id
    left join studies as survivors on moves.previous_study_id = survivors.study_id
    where moves.change = 'moved_report'
),

continued as (
    select study_id from reports
    where previous_study_id is not null
),

new_studies as (
    select
        'new_study' as change,
        studies.*
    from studies
    anti join continued on studies.study_id = continued.study_id
),

removed_studies as (
    select
        'removed_study' as change,
        min(title) as title,
        previous_study_id,
        previous_label
    from previous
    group by previous_study_id, previous_label
    having count(article_id) = 0
),

changes as (
    select * from report_changes
    union all by name
    select * from transfers
    union all by name
    select * from new_studies
    union all by name
    select * from removed_studies
)

select
    change,
    article_id,
    title,
    study_id,
    label,
    previous_study_id,
    previous_label
from changes
