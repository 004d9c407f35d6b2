-- One row per group, with its primary report and what its reports have in common.
with reports as (
    select
        groups.cluster_id,
        groups.is_confirmed,
        groups.is_chosen_primary,
        groups.chosen_label,
        articles.article_id,
        articles.article_number,
        articles.title,
        articles.year,
        articles.registry_numbers,
        articles.trial_probability,
        articles.is_pooled,
        articles.mentions_platform_trial,
        articles.is_retracted,
        articles.is_set_aside,
        articles.screening_decision,
        coalesce(
            if(articles.kind = 'registry_entry', articles.registry_numbers[1], null),
            concat_ws(
                ' ',
                coalesce(
                    split_part(articles.authors[1], ',', 1), articles.group_authors[1], 'Anonymous'
                ),
                articles.year
            )
        ) as citation,
        -- The likely primary report is the earliest full paper that gives main results.
        case
            when articles.kind in ('erratum', 'retraction', 'expression_of_concern', 'comment')
                then 8
            when articles.kind = 'review' then 7
            when articles.kind = 'registry_entry' then 6
            when regexp_matches(title, '(?i)protocol|rationale|design (and|of)|analysis plan')
                then 5
            when articles.kind = 'conference_abstract' then if(is_secondary_analysis, 4.5, 4)
            when articles.kind = 'preprint' or articles.is_retracted then 3
            when articles.is_secondary_analysis then 2
            when articles.trial_probability < 0.1 and len(articles.registry_numbers) = 0 then 1.5
            else 1
        end as primary_rank,
        -- Among one year's reports, that with the main results gives the design in its title.
        coalesce(regexp_matches(title, '(?i)randomi|double.blind|efficacy and safety'), false)
            as has_design_in_title
    from articles
    inner join groups on articles.article_id = groups.article_id
),

summaries as (
    select
        cluster_id,
        arg_min(
            article_number,
            (if(is_chosen_primary, 0, primary_rank) * 20000 + coalesce(year, 9999)) * 1e7
            + if(has_design_in_title, 0, 5e6) + article_number
        ) as primary_number,
        count(*)::int as reports,
        list_sort(list_distinct(flatten(list(registry_numbers)))) as registry_numbers,
        min(year) as first_year,
        max(year) as last_year,
        max(trial_probability) as trial_probability,
        bool_or(is_pooled) and bool_and(len(registry_numbers) = 0) as is_pooled,
        bool_or(mentions_platform_trial) as is_platform_trial,
        bool_or(is_retracted) as has_retraction,
        bool_and(is_set_aside) as is_set_aside,
        count(*) filter (screening_decision = 'included') > 0 as is_included,
        is_included and count(*) filter (screening_decision = 'excluded') > 0
            as has_excluded_report,
        bool_or(is_confirmed) as is_confirmed,
        bool_or(is_chosen_primary) as is_primary_chosen,
        min(primary_rank) = 1 as has_main_results,
        max(chosen_label) as chosen_label,
        list(citation) as citations
    from reports
    group by cluster_id
)

select
    summaries.* exclude (primary_number),
    reports.article_id as primary_article_id,
    reports.title,
    reports.citation
from summaries
inner join reports on summaries.primary_number = reports.article_number
