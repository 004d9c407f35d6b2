-- The default model's features, one row per candidate pair. A feature is null where an article
-- lacks what it compares. Those that start with `context_` may count for or against a link; every
-- other rises with agreement: from 0 for a mismatch or, if a `conflict_`, up to 0 for none.
{% set is_unrelated = 'authors.evidence is null and not coalesce(same_name, false)' %}
{% set are_distant_papers -%}
    context_both_papers and a.journal_key is distinct from b.journal_key
    and abs(a.year - b.year) > 1
{%- endset %}
{% set pair_authors = ref('int_linkage__pair_authors') %}

with teams as (
    select
        article,
        least(count(*), 30) as articles
    from (select unnest([article_a, article_b]) as article from {{ pair_authors }})
    group by article
),

articles as materialized (
    select
        extracts.*,
        names.names,
        names.title_names,
        len(names.title_names) > 0 as is_named,
        len(extracts.title_agents) > 0 as has_agents,
        count(*) over (partition by extracts.topic, extracts.title_key) as title_count,
        ln(2 + coalesce(teams.articles, 0))::float as team,
        len(terms.person['terms']) as people
    from {{ ref('int_linkage__extracts') }} as extracts
    inner join {{ ref('int_linkage__terms') }} as terms on extracts.article = terms.article
    inner join {{ ref('int_linkage__names') }} as names on extracts.article = names.article
    left join teams on extracts.article = teams.article
)

select
    pairs.* exclude (  -- noqa: AM04
        word_found, word_mass, word_key_mass,  -- noqa: RF02
        agent_key_cosine, agent_fewer_unmatched, agent_more_unmatched  -- noqa: RF02
    ),
    -pairs.agent_fewer_unmatched as conflict_agents_both_ways,
    -pairs.agent_more_unmatched as conflict_agents,
    {% for kind, pick in {'firm': 'greatest', 'loose': 'least'}.items() %}
        -sqrt({{ pick }}(
            bit_count(a.{{ kind }}_in_title & ~b.{{ kind }}_in_text),
            bit_count(b.{{ kind }}_in_title & ~a.{{ kind }}_in_text)
        ))::float as conflict_{{ kind }}_traits,
    {% endfor %}
    a.firm_in_title & b.firm_in_title > 0 as same_firm_trait,
    {% for name, value in evimart.get_author_features().items() %}
        if(a.people > 0 and b.people > 0, {{ value }}, null)::float as {{ name }},
    {% endfor %}
    if(a.people > 0 and b.people > 0, 0, coalesce(pairs.word_cosine, 0)) as words_without_authors,
    if(authors.evidence is null, coalesce(colleagues.colleagues, 0), 0) as colleagues_alone,
    if(authors.evidence is null, coalesce(pairs.agent_key_cosine, 0), 0) as agents_alone,
    a.has_abstract and b.has_abstract as context_abstracts,
    if(context_abstracts, 0, sqrt(coalesce(authors.evidence, 0)))::float
        as authors_without_abstracts,
    if(context_abstracts, coalesce(pairs.word_found, 0), 0) as title_in_abstract,
    exp(-abs(a.year - b.year) / 12)::float as year_closeness,
    pairs.drug_key_cosine > 0.99 as same_drugs,
    if(
        pairs.drug_key_cosine is null, null,
        list_has_all(a.drugs, b.title_drugs) or list_has_all(b.drugs, a.title_drugs)
    ) as compatible_drugs,
    if(a.phase_bits > 0 and b.phase_bits > 0, a.phase_bits & b.phase_bits > 0, null) as same_phase,
    if(len(a.names) > 0 and len(b.names) > 0, list_has_any(a.names, b.names), null) as same_name,
    if(
        same_name,
        list_has_any(a.title_names, b.names) or list_has_any(b.title_names, a.names),
        false
    ) as same_title_name,
    -(a.is_named and b.is_named and not same_title_name)::int as conflict_title_names,
    coalesce(same_name, false) and authors.evidence is null as name_alone,
    -(
        a.condition_in_title > 0 and b.condition_in_title > 0
        and a.condition_in_title & b.condition_in_text = 0
        and b.condition_in_title & a.condition_in_text = 0
    )::int as conflict_conditions,
    -coalesce(
        ((a.is_protocol or a.is_registration) and a.year > b.year + 1)
        or ((b.is_protocol or b.is_registration) and b.year > a.year + 1), false
    )::int as conflict_order,
    a.is_full_paper and b.is_full_paper as context_both_papers,
    if(a.people > 0 and b.people > 0, 0, pairs.likeness_worse_rank) as rank_without_authors,
    if(a.people > 0 and b.people > 0, 0, coalesce(pairs.word_mass, 0)) as mass_without_authors,
    -- Two papers with one generic title and nothing else in common are two trials.
    if(
        {{ is_unrelated }} and {{ are_distant_papers }},
        -coalesce(pairs.word_key_cosine ** 4 * exp(-pairs.word_key_mass), 0), 0
    )::float as conflict_generic_title,
    if(
        {{ is_unrelated }} and a.title_key = b.title_key,
        ln(a.title_count / 2) + if({{ are_distant_papers }}, 1, 0), 0
    )::float as title_repetition,
    a.is_narrative_review or b.is_narrative_review as either_is_review,
    a.journal_key = b.journal_key as context_same_journal,
    a.is_analysis::tinyint + b.is_analysis::tinyint as context_analyses,
    a.is_measurement or b.is_measurement as context_either_measurement,
    a.is_efficacy and b.is_efficacy as context_both_efficacy,
    a.has_agents and b.has_agents as context_both_agents,
    {% for cue in ('secondary', 'protocol', 'allocating', 'titled_trial', 'from_meeting') %}
        a.is_{{ cue }} or b.is_{{ cue }} as context_either_{{ cue }},
        a.is_{{ cue }} and b.is_{{ cue }} as context_both_{{ cue }},
    {% endfor %}
    a.is_laboratory or b.is_laboratory as either_is_laboratory,
    if(len(a.grants) * len(b.grants) > 0, list_has_any(a.grants, b.grants), false) as shares_grant,
    if(len(a.emails) * len(b.emails) > 0, list_has_any(a.emails, b.emails), false) as shares_email
from {{ ref('int_linkage__candidates') }} as pairs
inner join articles as a on pairs.article_a = a.article
inner join articles as b on pairs.article_b = b.article
left join {{ pair_authors }} as authors
    on pairs.article_a = authors.article_a and pairs.article_b = authors.article_b
left join {{ ref('int_linkage__pair_colleagues') }} as colleagues
    on pairs.article_a = colleagues.article_a and pairs.article_b = colleagues.article_b
