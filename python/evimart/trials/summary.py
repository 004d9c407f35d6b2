"""The lines that the command prints when a search has been grouped."""

from pathlib import Path

from evimart.io.results_file import connect_results

_MAX_LISTED = 5
# Each heading with the table that has the full list, and the query of its lines.
_LISTS = {
    "Files skipped": (
        "sources",
        "select why_skipped from trials.sources where why_skipped is not null order by file",
    ),
    "Files in which most records lack a field": (
        "sources",
        """
        select name || ': ' || missing from (
            select name, file, concat_ws(
                ', ',
                if(title_share < 0.5, 'title', null),
                if(has_papers and authors_share < 0.5, 'authors', null),
                if(has_papers and journal_share < 0.5, 'journal', null),
                if(year_share < 0.5, 'year', null)
            ) as missing
            from trials.sources
            inner join (
                select file, avg(starts_with(article_id, 'registry:')::int) < 0.5 as has_papers
                from trials.records group by file
            ) using (file)
        )
        where missing <> '' order by file
        """,
    ),
    "Damaged records": (
        "records",
        """
        select concat(
            file, ', record ', position, ', line ' || line, ': ', problem,
            if(status = 'unreadable', '. Left out.', '. Kept.')
        )
        from trials.records where problem is not null order by record_id
        """,
    ),
    "Decisions not applied": (
        "decisions",
        "select 'row ' || row_number || ': ' || status from trials.decisions "
        "where status <> 'applied' order by row_number",
    ),
    "Screened records that match no one article": (
        "screening",
        "select file || ', record ' || position from trials.screening "
        "where article_id is null order by file, position",
    ),
    "Platform trials, whose reports may give different comparisons": (
        "trials",
        "select label || ': ' || reports || ' reports' from trials.trials "
        "where is_platform_trial and reports > 1 and not is_confirmed "
        "order by is_included desc, reports desc, label",
    ),
    "Excluded reports of included studies": (
        "articles",
        "select label || ': ' || article_id from trials.articles "
        "inner join trials.trials using (cluster_id) "
        "where is_included and screening_decision = 'excluded' order by all",
    ),
}
_REMOVED_STAGES = {
    "unreadable": "unreadable",
    "deleted": "deleted by PubMed",
    "duplicates": "duplicates",
}


def summarize_search(output_directory: Path) -> list[str]:
    """Return what needs attention in the published search, followed by its counts."""
    lines = []
    with connect_results(output_directory) as results:
        for heading, (table, query) in _LISTS.items():
            lines += _format_list(heading, results.sql(query).fetchall(), table)
        counts = dict(results.sql("select stage, count from trials.prisma").fetchall())
        [(pair_count, duplicate_count)] = results.sql(
            "select (select count(*) from trials.review_queue), count(*) "
            "from trials.duplicate_queue"
        ).fetchall()
        changed_counts = results.sql(
            "select value::int from trials.run_info "
            "where name = 'articles_changed_since_full_run' and value <> '0'"
        ).fetchall()
    lines += [
        f"Incremental update: {count:,} articles added or removed since the last full run. "
        "--no-incremental scores all pairs again."
        for (count,) in changed_counts
    ]
    lines += _format_counts(counts)
    if duplicate_count:
        lines.append(f"Possible duplicates: {duplicate_count:,}, in trials.duplicate_queue")
    if pair_count:
        lines.append(f"Uncertain pairs: {pair_count:,}. Review them in `evimart dashboard`.")
    return lines


def _format_counts(counts: dict[str, int]) -> list[str]:
    removed = [f"{counts[key]:,} {label}" for key, label in _REMOVED_STAGES.items() if counts[key]]
    lines = [
        f"Records: {counts['records']:,}" + (f", less {' and '.join(removed)}" if removed else ""),
        f"Reports: {counts['reports']:,}"
        + (f", of which {counts['set_aside']:,} set aside" if counts["set_aside"] else ""),
        f"Studies: {counts['studies']:,} ({counts['several_reports']:,} with several reports)",
    ]
    if "screened" in counts:
        lines.append(
            f"Screened reports: {counts['screened']:,}. Included: "
            f"{counts['included_reports']:,} reports of {counts['included_studies']:,} studies"
        )
    return lines


def _format_list(heading: str, rows: list[tuple[str]], table: str) -> list[str]:
    if not rows:
        return []
    more = [f"  and more, in trials.{table}"] if len(rows) > _MAX_LISTED else []
    return [f"{heading}: {len(rows):,}", *(f"  {text}" for (text,) in rows[:_MAX_LISTED]), *more]
