"""A search's articles, studies and decisions."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd
lazy from ibis import _

from evimart.results.rows import Row, convert_rows, fetch_frame, fetch_rows
from evimart.results.snapshot import Snapshot

_MAX_REASONS, _QUEUE_BATCH_ROWS = 10, 50
_QUEUE_ORDERS = {
    "duplicate_queue": "rank",
    "review_queue": "expected_gain desc, article_id_a, article_id_b",  # `rank` sorts every row
}
_CITATION_COLUMNS = (
    *("article_id", "article_number", "title", "authors", "group_authors", "records", "kind_label"),
    *("journal", "year", "volume", "issue", "pages", "pmid", "doi", "url", "registrations"),
    *("is_retracted", "is_pooled", "is_set_aside", "screening_decision"),
)


def get_prisma_counts(results: Snapshot) -> dict[str, int]:
    return {row.stage: row.count for row in results.get_rows("trials.prisma")}


def count_exclusion_reasons(results: Snapshot) -> dict[str, int]:
    """Count the reports excluded on full text for each of the most frequent reasons."""
    if not get_prisma_counts(results).get("excluded_full_text"):
        return {}
    excluded = results.get_table("trials.articles").filter(
        _.screening_decision == "excluded",
        _.screening_stage == "full_text",
        _.exclusion_reason.notnull(),
    )
    counts = excluded.group_by("exclusion_reason").aggregate(report_count=_.count())
    rows = fetch_rows(
        counts.order_by(_.report_count.desc(), "exclusion_reason").limit(_MAX_REASONS)
    )
    return {row.exclusion_reason: row.report_count for row in rows}


def fetch_queue(results: Snapshot, limit: int, name: str) -> list[Row]:
    """Fetch `limit` or more rows of a queue, in batches so that a skip needs no query."""
    limit += -limit % _QUEUE_BATCH_ROWS
    query = (
        f"select * exclude (rank) from trials.{name} order by {_QUEUE_ORDERS[name]} limit {limit}"
    )
    return results.memoize(
        "trials", query, lambda: convert_rows(results.query_search(query, deferred=[name]))
    )


def find_article(results: Snapshot, article_id: str) -> Row | None:
    """Return an article's citation, with the fields that a comparison shows."""

    def fetch() -> Row | None:
        if not (citation := _find_citation(results, article_id)):
            return None
        query = (
            "select abstract, named_numbers, grants, affiliations "
            "from published.articles where article_number = ?"
        )
        [fields] = results.query_search(query, citation.article_number).to_pylist()
        return citation.replace(**fields)

    return results.memoize(None, ("article", article_id), fetch)


def _find_citation(results: Snapshot, article_id: str) -> Row | None:
    citations = get_citations(results)
    index = pc.index(citations["article_id"], article_id).as_py()
    return convert_rows(citations.slice(index, 1))[0] if index >= 0 else None


def find_study(results: Snapshot, article_id: str) -> Row | None:
    """Return the row of `trials.trials` for the study that holds `article_id`."""

    def fetch() -> Row | None:
        citation = _find_citation(results, article_id)
        query = (
            "from trials.trials where cluster_id in "
            "(select cluster_id from trials.members where article_number = ?)"
        )
        return citation and _find_row(results, query, citation.article_number)

    return results.memoize("trials", ("study", article_id), fetch)


def _find_row(results: Snapshot, query: str, *parameters: object) -> Row | None:
    return next(iter(convert_rows(results.query_search(query, *parameters))), None)


def count_incremental_changes(results: Snapshot) -> int:
    """Count the articles added or removed since the last run that scored every pair."""
    rows = results.get_rows("trials.run_info")
    return sum(int(row.value) for row in rows if row.name == "articles_changed_since_full_run")


def fetch_records(results: Snapshot, article_id: str) -> list[Row]:
    records = results.get_table("trials.records").filter(_.article_id == article_id)
    return fetch_rows(records.order_by("record_id"))


def fetch_decisions(results: Snapshot) -> pd.DataFrame:
    """Fetch every decision, the latest first."""
    query = "select * exclude (reports) from trials.decisions order by row_number desc"
    return results.query_search(query).to_pandas()


def fetch_changes(results: Snapshot) -> pd.DataFrame:
    def fetch() -> pd.DataFrame:
        return results.query_search("from trials.changes order by change, label, title").to_pandas()

    return results.memoize(None, "changes", fetch)


def find_pair(results: Snapshot, article_ids: Sequence[str]) -> Row | None:
    query = "from trials.pairs where article_id_a = ? and article_id_b = ?"
    return _find_row(results, query, *sorted(article_ids))


def get_citations(results: Snapshot) -> pa.Table:
    """Return every article's citation. Reading a few from the file takes as long as reading all."""
    query = f"select {', '.join(_CITATION_COLUMNS)} from published.articles"
    return results.memoize(None, query, lambda: results.query_search(query).combine_chunks())


def fetch_reports(results: Snapshot, study: Row, limit: int, offset: int = 0) -> list[Row]:
    """Fetch the citations of `study`, the primary report first. They have no abstracts."""

    def fetch() -> pa.Table:
        query = "select article_number from trials.members where cluster_id = ?"
        numbers = results.query_search(query, study.cluster_id)[0].combine_chunks()
        citations = get_citations(results)
        reports = citations.take(pc.indices_nonzero(pc.is_in(citations["article_number"], numbers)))
        is_secondary = pc.not_equal(reports["article_id"], study.primary_article_id)
        order = [(name, "ascending") for name in ("is_secondary", "year", "article_id")]
        return reports.append_column("is_secondary", is_secondary).sort_by(order)

    reports = results.memoize("trials", ("reports", study.cluster_id), fetch)
    return convert_rows(reports.slice(offset, limit))


def fetch_links(results: Snapshot, study: Row) -> list[Row]:
    query = "from trials.links where cluster_id = ?"
    return convert_rows(results.query_search(query, study.cluster_id, deferred=["links"]))


def fetch_closest_articles(results: Snapshot, article_id: str) -> list[Row]:
    closest = results.get_table("trials.closest_articles").filter(_.article_id == article_id)
    articles = results.get_table("trials.articles")
    neighbours = articles.select("title", "cluster_id", neighbour_id="article_id")
    return fetch_rows(closest.join(neighbours, "neighbour_id").order_by("rank").limit(10))


def fetch_damaged_records(results: Snapshot, limit: int) -> list[Row]:
    records = results.get_table("trials.records").filter(_.problem.notnull())
    return fetch_rows(records.order_by("record_id").limit(limit))


def fetch_unmatched_screening(results: Snapshot) -> pd.DataFrame:
    """Fetch the imported screening decisions that belong to no single report of the search."""
    if not results.has_table("trials.screening"):
        return pd.DataFrame()
    rows = results.get_table("trials.screening").filter(_.article_id.isnull())
    return fetch_frame(rows.order_by("file", "position").select("title", "decision", "file"))


def fetch_model_calibration(results: Snapshot, model: str) -> pd.DataFrame:
    deciles = results.get_table("trials.model_calibration").filter(_.model == model)
    return fetch_frame(deciles.order_by("low"))
