-- One row per pair whose probability is not negligible, or that is among the ten closest to either
-- article, with its reason.
with directed_pairs as (
    select
        probability,
        unnest([article_a, article_b]) as article
    from {{ ref('int_linkage__probabilities') }}
),

cutoffs as (
    select
        article,
        list_min(max(probability, 10)) as probability
    from directed_pairs
    group by article
),

kept as materialized (
    select pairs.*
    from {{ ref('int_linkage__probabilities') }} as pairs
    -- Outer, so that DuckDB doesn't expect the rows to multiply, and plan for that.
    left join cutoffs as a on pairs.article_a = a.article
    left join cutoffs as b on pairs.article_b = b.article
    where pairs.probability >= least(0.001, a.probability, b.probability)
),

-- Materialized, or DuckDB would join the articles' lists to every candidate pair first.
evidence as materialized (
    select
        kept.*,
        features.* exclude (article_a, article_b)  -- noqa: RF02
    from {{ ref('int_linkage__pair_features') }} as features
    inner join kept on features.article_a = kept.article_a and features.article_b = kept.article_b
),

articles as materialized (
    select
        articles.article_id,
        articles.article,
        names.names,
        names.acronyms,
        extracts.sizes,
        extracts.dates
    from {{ ref('int_linkage__articles') }} as articles
    inner join {{ ref('int_linkage__extracts') }} as extracts on articles.article = extracts.article
    inner join {{ ref('int_linkage__names') }} as names on articles.article = names.article
),

compared as (
    select
        a.article_id as article_id_a,
        b.article_id as article_id_b,
        evidence.*,
        round(evidence.shared_authors ** 2)::int as authors,
        -- Intersections are slow, and most are empty.
        if(
            evidence.acronym_found > 0,
            list_min(list_intersect(a.names, b.acronyms) || list_intersect(b.names, a.acronyms)),
            null
        ) as name,
        if(evidence.number_key_cosine > 0, list_max(list_intersect(a.sizes, b.sizes)::int[]), null)
            as size,
        if(evidence.date_cosine > 0, array_to_string([
            upper(d[1]) || d[2:]  -- noqa: RF02
            for d in list_sort(list_intersect(a.dates, b.dates))[:2]
        ], ' and '), null) as dates,
        a.names[1] || ' and ' || b.names[1] as names
    from evidence
    left join articles as a on evidence.article_a = a.article
    left join articles as b on evidence.article_b = b.article
)

select
    article_id_a,
    article_id_b,
    probability::double as probability,
    least(coalesce(word_cosine, 0) ** 2, 1) as text_similarity,
    concat_ws(
        '; but ',
        coalesce(nullif(concat_ws(
            ', ',
            nullif(authors, 0) || if(authors = 1, ' shared author', ' shared authors'),
            'acronym ' || name,
            'both n = ' || size,
            'both mention ' || dates,
            if(shares_grant, 'a shared grant', null),
            if(shares_email, 'a shared e-mail address', null),
            if(affiliation_cosine > 0.6, 'similar affiliations', null),
            if(same_drugs, 'the same drugs', null),
            case
                when word_key_cosine > 0.85 then 'nearly the same title'
                when word_key_cosine > 0.55 then 'similar titles'
            end,
            if(context_abstracts and word_cosine > 0.5, 'similar abstracts', null),
            case
                when probability > greatest(1.5 * first_probability, 0.1)
                    then 'close to the same reports'
            end
        ), ''), if(word_cosine > 0, 'some shared wording', 'nothing in common')),
        nullif(concat_ws(
            ', ',
            if(authors = 0, 'no shared author', null),
            if(name is null, 'different names: ' || names, null),
            if(not same_phase, 'different phases', null),
            if(not compatible_drugs or conflict_agents_both_ways < 0, 'different drugs', null),
            if(conflict_firm_traits < 0, 'only one names its age group, route or design', null),
            if(conflict_conditions < 0, 'different conditions', null),
            if(conflict_generic_title < -0.2 or title_repetition > 1, 'a generic title', null),
            if(either_is_review, 'a narrative review', null),
            if(either_is_laboratory, 'a study of animals or cells', null)
        ), '')
    ) as reason
from compared

union all by name

select * from {{ ref('int_linkage__cached_pairs') }}  -- noqa: AM04, AM07
