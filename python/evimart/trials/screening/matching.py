"""Matching screened records to the articles of a search."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError
from evimart.trials.arrow_tables import iterate_rows
from evimart.trials.collection import read_records
from evimart.trials.duplicates.blocking import generate_candidates
from evimart.trials.duplicates.comparison import Comparison
from evimart.trials.duplicates.profile import COLUMNS, Profile, build_profiles
from evimart.trials.duplicates.rules import find_match
from evimart.trials.screening.labels import Label

INPUT_COLUMNS = (*COLUMNS, "origin", "position", "article_id")
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("file", "origin"), pa.string()),
        "position": pa.int32(),
        **dict.fromkeys(("title", "article_id", *Label._fields), pa.string()),
    }
)
_EVIDENCE = ("PMID", "identical", "DOI", "registry number", "citation")  # the strongest first
_LABEL_COLUMNS = ("record_id", "file", "origin", "position", "title", "screening")


def import_screening(records: pa.Table, paths: Sequence[Path], output_directory: Path) -> pa.Table:
    """Return a row of `SCHEMA` for each screened record, with its article if the search has it.

    Args:
        records: The search's readable records with their `article_id`. They may carry decisions.
        paths: Exports that hold only decisions, and add no record to the search.
        output_directory: What `file` is relative to.

    Raises:
        InputError: A file of `paths` states no decision.
    """
    labelled = records.filter(records["screening"].is_valid())
    rows = _list_labels(labelled.select([*_LABEL_COLUMNS, "article_id"]))
    if paths:
        screened = read_records(paths, output_directory=output_directory, is_screening=True)
        screened = screened.filter(pc.field("record_id").is_valid())
        labelled = _list_labels(screened.select(_LABEL_COLUMNS))
        _check_decisions(labelled)
        article_ids = _match_articles(records, screened.filter(pc.field("status") == "read"))
        for row in labelled:
            rows.append(
                {"decision": "undecided", "article_id": article_ids.get(row["record_id"])} | row
            )
    return pa.Table.from_pylist(rows, SCHEMA)


def _list_labels(records: pa.Table) -> list[dict[str, Any]]:
    return [row | (row["screening"] or {}) for row in records.to_pylist()]


def _check_decisions(rows: Sequence[dict[str, Any]]) -> None:
    decided_files = {row["file"] for row in rows if "decision" in row}
    for row in rows:
        if row["file"] not in decided_files:
            raise InputError(
                f"{Path(row['file']).name} holds no screening decision. Export from Rayyan with "
                "its decisions, or from ASReview with its labels. A table needs a Decision column, "
                "and a Covidence list one of included, excluded and irrelevant in its file name."
            )


def _match_articles(records: pa.Table, screened: pa.Table) -> dict[int, str]:
    """Return the article of each screened record that matches exactly one, by `record_id`."""
    references = build_profiles(records)
    profiles = references + build_profiles(screened)
    article_ids = dict(iterate_rows(records, ("record_id", "article_id")))
    matches: dict[int, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    citations = defaultdict(list)
    for reference in references:
        citations[_get_citation_key(reference)].append(article_ids[reference.record_id])
    for profile in profiles[len(references) :]:
        if identical := citations.get(_get_citation_key(profile)):
            matches[profile.record_id][_EVIDENCE.index("identical")].update(identical)
    for pair in generate_candidates(profiles):
        reference, profile = (profiles[index] for index in sorted(pair))
        is_across = min(pair) < len(references) <= max(pair)
        if is_across and (evidence := find_match(Comparison(reference, profile))):
            matches[profile.record_id][_EVIDENCE.index(evidence)].add(
                article_ids[reference.record_id]
            )
    best = {record_id: ranks[min(ranks)] for record_id, ranks in matches.items()}
    return {record_id: ids.pop() for record_id, ids in best.items() if len(ids) == 1}


def _get_citation_key(profile: Profile) -> tuple[object, ...]:
    citation = next(name for name in profile.identifiers if name.startswith("citation:"))
    return citation, profile.issue, profile.doi
