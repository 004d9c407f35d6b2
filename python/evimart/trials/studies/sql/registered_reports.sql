-- One row per report of a current or a retired study, as the next regrouping needs it.
select
    studies.study_id,
    studies.default_label,
    articles.article_id as previous_article_id,
    articles.identifiers,
    articles.article_id = studies.primary_article_id as was_primary,
    false as is_retired
from articles
inner join studies on articles.study_id = studies.study_id

union all

select
    study_id,
    label as default_label,
    unnest(article_ids) as previous_article_id,
    [unnest(article_ids)] as identifiers,
    false as was_primary,
    true as is_retired
from retired_studies
