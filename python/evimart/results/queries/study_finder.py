"""Finding studies by text, whatever its case, accents, hyphens or identifier prefixes."""

import re
import threading

import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from evimart.results.queries.search import fetch_changes, get_prisma_counts
from evimart.results.rows import Row, convert_rows
from evimart.results.snapshot import Snapshot
from evimart.trials.identifiers import find_doi
from evimart.trials.registry import find_numbers

_ACRONYM = r"[A-Z][A-Za-z]?[A-Z0-9][A-Za-z0-9]*(?:[-\x{2010}-\x{2015} ](?:\d+|[A-Z]+)\b)*"
_PMID = re.compile(r"(?i)(?:pmid\W*|\S*pubmed\S*/)(\d+)\S*")
_ARTICLE_TEXTS = """
    select article_number, array_to_string(
        [title, year::varchar] || regexp_extract_all(coalesce(abstract, ''), ?) || flatten(
            [authors, group_authors, identifiers, named_numbers, trial_names]
        ), ' '
    ) as text
    from published.articles"""
_MATCHES = """
    select cluster_id, bool_or(is_label_match) as is_label_match from (
        select cluster_id, true as is_label_match from labels union all
        select cluster_id, false from trials.members semi join reports using (article_number)
    ) group by cluster_id"""
# Each filter's condition on trials.trials.
_SCREENING_FILTERS = {
    "Included": "is_included",
    "Screened out": "not is_included and cluster_id in "
    "(select cluster_id from trials.articles where screening_decision = 'excluded')",
    "Included, with an excluded report": "has_excluded_report",
}
_UPDATE_FILTERS = {
    "Changed by the last update": "study_id in (select study_id from trials.changes)"
}
ALL_STUDIES = "All studies"
FILTERS = {
    ALL_STUDIES: "true",
    "With several reports": "reports > 1",
    "Not confirmed": "not is_confirmed",
    "Confirmed": "is_confirmed",
    "Without a main results paper": "not has_main_results",
    "Platform trials": "is_platform_trial",
    "Not set aside": "not is_set_aside",
    "Set aside": "is_set_aside",
    **_SCREENING_FILTERS,
    **_UPDATE_FILTERS,
}
# The filters that the list also shows as a status, by priority.
_STATUSES = ("Screened out", "Confirmed", "Included", "Set aside")
_INDEX_LOCK = threading.Lock()
# Letters that Unicode doesn't decompose into a base letter and an accent.
_TRANSLITERATIONS = {"ø": "o", "ł": "l", "đ": "d", "ß": "ss", "æ": "ae", "\u0131": "i"}


def list_filters(results: Snapshot) -> list[str]:
    """List the names of the `FILTERS` that these results support."""
    hidden = [] if "screened" in get_prisma_counts(results) else list(_SCREENING_FILTERS)
    hidden += [] if len(fetch_changes(results)) else list(_UPDATE_FILTERS)
    return [name for name in FILTERS if name not in hidden]


def count_studies(results: Snapshot, query: str, filter_name: str) -> int:
    return _select_studies(results, query, filter_name, "count(*)")[0][0].as_py()


def find_studies(
    results: Snapshot, query: str, limit: int, offset: int = 0, filter_name: str = ALL_STUDIES
) -> list[Row]:
    """Find the studies whose label, or one of whose reports, holds every word of `query`.

    Matches of the label come first, and then the studies with most reports.
    """
    filters = list_filters(results)
    cases = (f"when {FILTERS[name]} then '{name}'" for name in _STATUSES if name in filters)
    columns = (
        "study_id, cluster_id, label, title, reports, primary_article_id, registry_numbers, "
        "is_confirmed, has_main_results, is_platform_trial, "
        f"case {' '.join(cases)} else '' end as status"
    )
    order = "is_label_match desc, " * bool(query.strip()) + "reports desc, is_pooled, label"
    clauses = f"order by {order} limit {limit} offset {offset}"
    return convert_rows(_select_studies(results, query, filter_name, columns, clauses))


def _select_studies(
    results: Snapshot, query: str, filter_name: str, columns: str, clauses: str = ""
) -> pa.Table:
    def fetch() -> pa.Table:
        tables = {"matches": _match_studies(results, query)} if query.strip() else {}
        join = "inner join matches using (cluster_id)" if tables else ""
        sql = f"select {columns} from trials.trials {join} where {FILTERS[filter_name]} {clauses}"
        return results.query_search(sql, **tables)

    return results.memoize("trials", (query, filter_name, columns, clauses), fetch)


def _match_studies(results: Snapshot, query: str) -> pa.Table:
    """Return the `cluster_id` of each study that matches `query`, and whether its label does."""

    def match_reports() -> pa.Table:
        return _filter_matches(get_text_index(results), patterns).select(["article_number"])

    def index_labels() -> pa.Table:
        labels = results.query_search("select cluster_id, label from trials.trials")
        return labels.append_column("text", normalize_text(labels["label"]))

    def fetch() -> pa.Table:
        return results.query_search(
            _MATCHES,
            reports=results.memoize(None, ("report matches", query), match_reports),
            labels=_filter_matches(results.memoize("trials", "labels", index_labels), patterns),
        )

    patterns = compile_query(query)
    return results.memoize("trials", ("study matches", query), fetch)


def filter_by_text(frame: pd.DataFrame, columns: list[str], query: str) -> pd.DataFrame:
    """Keep the rows of `frame` whose `columns` together hold every word of `query`."""
    if not query.strip() or frame.empty:
        return frame
    fields = [
        pa.array(frame[column].astype("string").fillna(""), pa.string()) for column in columns
    ]
    text = normalize_text(pc.binary_join_element_wise(*fields, " "))
    table = pa.table({"text": text, "index": range(len(frame))})
    return frame.iloc[_filter_matches(table, compile_query(query))["index"].to_numpy()]


def get_text_index(results: Snapshot) -> pa.Table:
    """Return each article's searchable text. No decision changes it, so it is built once."""

    def build_index() -> pa.Table:
        table = results.query_search(_ARTICLE_TEXTS, _ACRONYM)
        return table.set_column(1, "text", normalize_text(table["text"]))

    with _INDEX_LOCK:  # the dashboard starts building it before the first search
        return results.memoize(None, "text index", build_index)


def normalize_text(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Lower the case, and drop accents. Separators stay, and the patterns skip them."""
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    needs_folding = pc.invert(pc.string_is_ascii(values))
    folded = pc.utf8_lower(pc.utf8_normalize(values.filter(needs_folding), "NFKD"))
    for letter, replacement in _TRANSLITERATIONS.items():
        folded = pc.replace_substring(folded, letter, replacement)
    folded = pc.replace_substring_regex(folded, r"\p{M}+", "")
    return pc.replace_with_mask(pc.ascii_lower(values), needs_folding, folded)


def compile_query(query: str) -> list[str]:
    """Compile an RE2 pattern for each word. It matches a prefix, ignoring separators."""
    doi, pmid = find_doi(query), _PMID.search(query)
    words = [doi] if doi else [f"pmid:{pmid[1]}"] if pmid else find_numbers(query) or query.split()
    patterns = []
    for word in normalize_text(pa.array(words[:20], pa.string())).to_pylist():
        if characters := re.findall(r"[^\W_]", word[:100]):
            boundary = r"\b" if characters[0].isascii() else ""
            patterns.append(boundary + r"[[:punct:] \x{2010}-\x{2019}]{0,2}".join(characters))
    return patterns or [r"\b\B"]  # punctuation alone matches nothing


def _filter_matches(table: pa.Table, patterns: list[str]) -> pa.Table:
    for pattern in sorted(patterns, key=len, reverse=True):
        table = table.filter(pc.match_substring_regex(table["text"], pattern))
    return table
