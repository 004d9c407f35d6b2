with files as (
    select
        file,
        max(format) as format,
        count(record_id)::int as records,
        count(record_id) filter (problem is not null)::int as damaged,
        max(problem) filter (record_id is null) as why_skipped,
        if(count(distinct source_type) > 1, 'mixed', min(source_type)) as source_type,
        avg((len(authors) + len(group_authors) > 0)::int) as authors_share,
        {% for field in ['title', 'abstract', 'journal', 'year', 'pages', 'doi', 'pmid'] %}
            count({{ field }}) / nullif(count(kind), 0) as {{ field }}_share,
        {% endfor %}
        parse_filename(file) as name
    from {{ ref('stg_exports__records') }}
    group by file
),

citations as (
    select
        file,
        article_id,
        count(*) over (partition by article_id) = 1 as is_unique
    from {{ ref('trials_records') }}
    where article_id is not null and status <> 'screening'
    group by file, article_id
),

contributions as (
    select
        citations.file,
        count(*) as reports,
        count(*) filter (citations.is_unique) as unique_reports,
        count(*) filter (
            citations.is_unique and articles.screening_decision = 'included'
        ) as unique_included_reports
    from citations
    inner join {{ ref('int_records__articles') }} as articles
        on citations.article_id = articles.article_id
    group by citations.file
)

select
    files.file,
    files.name,
    files.format,
    files.records,
    files.damaged,
    files.why_skipped,
    files.source_type,
    coalesce(contributions.reports, 0)::int as reports,
    coalesce(contributions.unique_reports, 0)::int as unique_reports,
    coalesce(contributions.unique_included_reports, 0)::int as unique_included_reports,
    files.title_share,
    files.abstract_share,
    files.authors_share,
    files.journal_share,
    files.year_share,
    files.pages_share,
    files.doi_share,
    files.pmid_share
from files
left join contributions on files.file = contributions.file
