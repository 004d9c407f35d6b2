select
    summaries.cluster_id,
    register.label,
    summaries.title,
    summaries.primary_article_id,
    summaries.reports,
    summaries.registry_numbers,
    summaries.first_year,
    summaries.last_year,
    summaries.trial_probability,
    summaries.is_pooled,
    summaries.has_retraction,
    summaries.is_set_aside,
    register.study_id,
    register.default_label,
    summaries.is_confirmed,
    summaries.is_primary_chosen,
    summaries.has_main_results,
    summaries.is_included,
    summaries.has_excluded_report,
    summaries.is_platform_trial
from {{ ref('int_studies__summaries') }} as summaries
inner join {{ ref('int_studies__register') }} as register
    on summaries.cluster_id = register.cluster_id
