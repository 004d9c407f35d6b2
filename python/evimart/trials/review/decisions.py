"""What the rows of decisions.csv say about the articles of a search."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evimart.errors import InputError
from evimart.trials.review.article_ids import ArticleIndex, is_rounded_pmid, parse_identifier
from evimart.trials.review.decisions_file import COLUMNS, Row, get_decisions_path, read_rows
from evimart.trials.studies.constraints import Decision, find_contradiction

type ResolvedRow = dict[str, Any]  # a row of `SCHEMA`

_get_cells = itemgetter(*COLUMNS)
_get_decision_fields = itemgetter(*Decision._fields)
_PAIR = ("article_id_a", "article_id_b")
_SPACED_PREFIX = re.compile(r"\b(pmid|doi):? +", re.IGNORECASE)
# A comma is also a thousands separator, and a DOI may hold a semicolon.
_REPORT_SEPARATOR = re.compile(r"[,;|](?=[A-Za-z]{3}|10\.\d{4}|\d{4,8}(?:[,;|\s]|$))")
REQUIRED_CELLS = {
    "same": _PAIR,
    "different": _PAIR,
    "not_in_study": _PAIR,
    "move": _PAIR,
    "primary": ("article_id_a",),
    "name": ("article_id_a", "label"),
    "confirm": ("article_id_a",),
    "duplicate": _PAIR,
    "not_duplicate": _PAIR,
}
DUPLICATE_DECISIONS = ("duplicate", "not_duplicate")
_SYNONYMS = {
    **dict.fromkeys(("same_trial", "same_study", "yes"), "same"),
    **dict.fromkeys(("different_trial", "different_trials", "no"), "different"),
    "not_in_this_study": "not_in_study",
    "confirmed": "confirm",
}
SCHEMA = pa.schema(
    {
        "row_number": pa.int32(),
        **dict.fromkeys(
            (*_PAIR, "decision", "status", "note", "decided_at", "decision_id", "label"),
            pa.string(),
        ),
        "reports": pa.list_(pa.string()),
        **dict.fromkeys(("title_a", "title_b"), pa.string()),
    }
)


class DuplicateDecision(NamedTuple):
    """Each list of identifiers starts with the one in the row's article_id column."""

    row_number: int
    is_duplicate: bool
    identifiers_a: list[str]
    identifiers_b: list[str]


class DecisionReader:
    """Restates rows of decisions.csv in the articles' current ids, each distinct row once.

    Args:
        output_directory: Where decisions.csv is, if there is one.
        articles: The search's articles, with `ID_COLUMNS`.
    """

    def __init__(self, output_directory: Path, articles: pa.Table) -> None:
        self._output_directory = output_directory
        self._path = get_decisions_path(output_directory)
        self._articles = articles.combine_chunks()
        self._resolved: dict[tuple[str, ...], ResolvedRow] = {}

    def read_decisions(self) -> list[ResolvedRow]:
        """Read the rows of `trials.decisions`. A contradiction is an InputError."""
        decisions = self.resolve_rows(read_rows(self._output_directory))
        if contradiction := find_contradiction(list_decisions(decisions)):
            raise InputError(
                f"{self._path} contradicts itself. Remove one of these:\n{contradiction}"
            )
        return decisions

    def resolve_rows(self, rows: Sequence[Row]) -> list[ResolvedRow]:
        """Return a row of `trials.decisions` for each of `rows` that has a decision."""
        keys = {number: _get_cells(row) for number, row in enumerate(rows, 1) if row["decision"]}
        if new_rows := {n: rows[n - 1] for n, key in keys.items() if key not in self._resolved}:
            checked = list(_check_rows(new_rows.items(), self._path))
            names = {
                name
                for *_, row in checked
                for name in (*_list_names(row, "a"), *_list_names(row, "b"), *_list_reports(row))
            }
            index = ArticleIndex(self._articles, names)
            self._resolved |= {keys[n]: _resolve_row(kind, row, index) for n, kind, row in checked}
        return [self._resolved[key] | {"row_number": number} for number, key in keys.items()]


def read_decisions(output_directory: Path, articles: pa.Table) -> pa.Table:
    """Read the table `trials.decisions`. `DecisionReader` describes the arguments."""
    rows = DecisionReader(output_directory, articles).read_decisions()
    return pa.Table.from_pylist(rows, SCHEMA)


def read_duplicate_decisions(output_directory: Path) -> list[DuplicateDecision]:
    """Read the decisions that merge or part duplicate records."""
    path = get_decisions_path(output_directory)
    rows = _check_rows(enumerate(read_rows(output_directory), 1), path)
    return [
        DuplicateDecision(number, kind == "duplicate", *(_list_names(row, side) for side in "ab"))
        for number, kind, row in rows
        if kind in DUPLICATE_DECISIONS
    ]


def list_decisions(rows: Iterable[ResolvedRow]) -> list[Decision]:
    return list(map(Decision._make, map(_get_decision_fields, rows)))


def compute_decision_id(row: Row) -> str:
    """Hash the cells that identify a decision, so that its id outlasts edits to other rows."""
    cells = (row[name] for name in (*_PAIR, "decision", "label", "decided_at"))
    return hashlib.sha256("\0".join(cells).encode()).hexdigest()[:16]


def _resolve_row(kind: str, row: Row, index: ArticleIndex) -> ResolvedRow:
    """Restate `row` in the articles' current ids. An article that is absent keeps its id."""
    ends = [_list_names(row, side) for side in "ab"]
    a, b = map(index.find_article, ends)
    members = {report: index.find_article([report]) for report in _list_reports(row)}
    if ends[0][0] in members:
        members[ends[0][0]] = a  # found by its other ids too
    # The study's other reports substitute for one that has left the search.
    substitute = next((m for m in members.values() if m and m != a), None)
    if kind in ("name", "confirm"):
        a = a or substitute
    elif kind in ("move", "not_in_study"):
        b = b or substitute
    is_pair = REQUIRED_CELLS[kind] == _PAIR
    typed_ids = [row["article_id_a"], row["article_id_b"], *_split_reports(row)]
    required = [(ends[0][0], a), *[(ends[1][0], b)] * is_pair]
    required += members.items() if kind == "confirm" else ()
    is_ambiguous = any(not found and name in index.shared_names for name, found in required)
    status = _get_status(kind, [a, b] if is_pair else [a], typed_ids)
    return {
        **{
            name: row[name] or None
            for name in ("note", "decided_at", "label", "title_a", "title_b")
        },
        "decision_id": compute_decision_id(row),
        "decision": kind,
        "article_id_a": a or ends[0][0],
        "article_id_b": (b or ends[1][0]) if is_pair else None,
        "reports": [article_id or report for report, article_id in members.items()],
        "status": "PMID or DOI of several articles" if is_ambiguous else status,
    }


def _check_rows(rows: Iterable[tuple[int, Row]], path: Path) -> Iterator[tuple[int, str, Row]]:
    """Yield the number, decision and cells of each numbered row that has a decision."""
    for number, row in rows:
        if not row["decision"]:
            continue
        location = f"{path}, row {number} below the header"
        kind = re.sub(r"[\s_-]+", "_", row["decision"].lower())
        kind = _SYNONYMS.get(kind, kind)
        if kind not in REQUIRED_CELLS:
            raise InputError(
                f"{location}: '{row['decision']:.40}' must be one of {', '.join(REQUIRED_CELLS)}."
            )
        if not all(row[name] for name in REQUIRED_CELLS[kind]):
            raise InputError(f"{location}: {kind} needs {' and '.join(REQUIRED_CELLS[kind])}.")
        if kind == "confirm" and not row["reports"]:
            raise InputError(f"{location}: confirm needs the study's article ids in reports.")
        yield number, kind, row


def _get_status(kind: str, article_ids: Sequence[str | None], typed_ids: Sequence[str]) -> str:
    if any(map(is_rounded_pmid, typed_ids)) and (None in article_ids or kind == "confirm"):
        return "PMID rounded by a spreadsheet"
    if None in article_ids:
        return "not in this search"
    is_one_article = len(set(article_ids)) < len(article_ids)
    if kind in DUPLICATE_DECISIONS:
        return "applied" if is_one_article == (kind == "duplicate") else "awaits the next run"
    return "one article" if is_one_article else "applied"


def _list_names(row: Row, side: str) -> list[str]:
    return [parse_identifier(row[f"article_id_{side}"]), *row[f"other_ids_{side}"].split()]


def _split_reports(row: Row) -> list[str]:
    text = _REPORT_SEPARATOR.sub(" ", _SPACED_PREFIX.sub(r"\1:", row["reports"]))
    return list(filter(None, (report.rstrip(",;") for report in text.split())))


def _list_reports(row: Row) -> list[str]:
    return list(map(parse_identifier, _split_reports(row)))
