select
    records.record_id,
    records.file,
    records.position,
    records.line,
    case
        when assignments.is_screening_copy then 'screening'
        when assignments.preference > 1 then 'duplicate'
        else records.status
    end as status,
    assignments.article_id,
    if(assignments.preference > 1, assignments.matched_by, null) as matched_by,
    records.problem,
    records.title,
    records.pmid,
    records.doi,
    records.accession,
    records.authors,
    records.journal,
    records.year,
    records.volume,
    records.issue,
    records.pages,
    assignments.record_key,
    -- An unreadable record is from a register if the rest of its file is.
    coalesce(
        records.source_type, min(records.source_type) over (partition by records.file)
    ) as source_type
from {{ ref('stg_exports__records') }} as records
left join {{ ref('int_records__assignments') }} as assignments
    on records.record_id = assignments.record_id
where records.record_id is not null
