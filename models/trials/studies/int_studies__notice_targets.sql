-- The articles that each erratum, retraction or expression of concern is about: by a PMID or DOI
-- that either gives for the other, else by the article's title inside the notice's.
with articles as (
    select
        article_id,
        topic,
        kind,
        journal,
        identifiers,
        corrects,
        corrected_by,
        kind in ('erratum', 'retraction', 'expression_of_concern') as is_notice,
        regexp_replace(
            regexp_replace(lower(strip_accents(title)), '[^\pL\pN]+', '', 'g'),
            '^((authors?|publishers?|editorial|noticeof)?(errat(um|a)|corrigend(um|a)|corrections?'
            || '|addendum|retraction(note|notice|statement)?|expressionofconcern)'
            || '|retracted(article)?)+',
            ''
        ) as letters
    from {{ ref('int_records__articles') }}
),

names as (
    select
        article_id,
        is_notice,
        unnest(identifiers) as name
    from articles
),

citations as (
    select
        article_id,
        is_notice,
        unnest(if(is_notice, corrects, corrected_by)) as name
    from articles
),

cited as (
    select distinct
        if(citations.is_notice, citations.article_id, names.article_id) as notice_id,
        if(citations.is_notice, names.article_id, citations.article_id) as article_id
    from citations
    inner join names
        on citations.name = names.name and citations.is_notice <> names.is_notice
),

-- "Correction to:" and "Erratum for" leave a word that may also begin the title itself.
quotations as (
    select
        article_id,
        topic,
        journal,
        unnest([letters, regexp_replace(letters, '^(to|for|of|regarding)', '')]) as letters
    from articles
    where is_notice and article_id not in (select cited.notice_id from cited)
),

quoted as (
    select
        quotations.article_id as notice_id,
        articles.article_id
    from quotations
    inner join articles
        on
            quotations.topic = articles.topic
            and left(quotations.letters, 30) = left(articles.letters, 30)
            and starts_with(quotations.letters, articles.letters)
    where not articles.is_notice and length(articles.letters) >= 30
    qualify row_number() over (
        partition by quotations.article_id
        order by
            length(articles.letters) desc,
            articles.kind = 'article' desc,
            lower(articles.journal) = lower(quotations.journal) desc,
            articles.article_id asc
    ) = 1
)

select * from cited
union all
select * from quoted
