"""A reviewer's actions. Each adds a row to decisions.csv and returns its `decision_id`.

`search` must follow the current file, and follows the new row after its next `apply_decisions`.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import duckdb

from evimart.errors import InputError
from evimart.trials.review.decisions import (
    DUPLICATE_DECISIONS,
    compute_decision_id,
    list_decisions,
)
from evimart.trials.review.decisions_file import (
    COLUMNS,
    FORMAT_VERSION,
    Row,
    edit_rows,
)
from evimart.trials.review.reviewed import ReviewedSearch
from evimart.trials.studies.constraints import find_contradiction

MAX_LABEL_LENGTH = 200
_PAIR_DECISIONS = ("same", "different")


def record_decision(
    search: ReviewedSearch,
    article_id_a: str,
    article_id_b: str,
    decision: Literal["same", "different"],
    note: str = "",
) -> str:
    """Join two articles' studies, or keep the articles apart, in place of any such decision."""
    return _append_decision(search, decision, [article_id_a, article_id_b], note)


def record_duplicate_decision(
    search: ReviewedSearch, id_a: str, id_b: str, is_duplicate: bool, note: str = ""
) -> str:
    """Merge or part duplicates from the next run on. An id is an article's or a record's."""
    decision = "duplicate" if is_duplicate else "not_duplicate"
    return _append_decision(search, decision, [id_a, id_b], note)


def remove_report(search: ReviewedSearch, article_id: str, note: str = "") -> str:
    """Take a report, with any notices about it, out of its study. No other report moves."""
    study_id = _get_study_id(search.connection, article_id)
    others = [other for other in _list_reports(search.connection, study_id) if other != article_id]
    if not others:
        raise InputError(f"{article_id} is the only report of its study.")
    return _append_decision(search, "not_in_study", [article_id, others[0]], note, others)


def move_report(search: ReviewedSearch, article_id: str, study_id: int, note: str = "") -> str:
    """Move a report, with any notices about it, to the study `study_id`. No other report moves."""
    reports = _list_reports(search.connection, study_id)
    if article_id in reports:
        raise InputError(f"{article_id} is already in study {study_id}.")
    return _append_decision(search, "move", [article_id, reports[0]], note, reports)


def set_primary_report(search: ReviewedSearch, article_id: str, note: str = "") -> str:
    """Make a report the primary one of its study."""
    return _append_decision(search, "primary", [article_id], note)


def rename_study(search: ReviewedSearch, study_id: int, label: str, note: str = "") -> str:
    """Give a study a label that no other study has."""
    label = " ".join(label.split())
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise InputError(f"A label must have 1 to {MAX_LABEL_LENGTH} characters.")
    reports = _list_reports(search.connection, study_id)
    if others := search.connection.execute(
        "select study_id from trials.trials "
        "where $label in (label, default_label) and study_id <> $study_id",
        {"label": label, "study_id": study_id},
    ).fetchall():
        raise InputError(f"The label '{label}' belongs to study {others[0][0]}.")
    return _append_decision(search, "name", reports[:1], note, reports, label)


def confirm_study(search: ReviewedSearch, study_id: int, note: str = "") -> str:
    """Confirm a study's reports. The model then removes none, and adds only newly found ones."""
    reports = _list_reports(search.connection, study_id)
    return _append_decision(search, "confirm", reports[:1], note, reports)


def undo_decision(search: ReviewedSearch, decision_id: str) -> None:
    """Delete a decision and restore any that it replaced, unless the rest would contradict."""
    with edit_rows(search.output_directory) as rows:
        rows[:] = [row for row in rows if compute_decision_id(row) != decision_id]
        for row in rows:
            if row.get("replaced_by") == _format_reference(decision_id) and not row["decision"]:
                row["decision"] = row.pop("replaced_decision", "")
                del row["replaced_by"]
        decisions = search.decision_reader.resolve_rows(rows)
        if contradiction := find_contradiction(list_decisions(decisions)):
            raise InputError(f"Not undone: these decisions would contradict.\n{contradiction}")


def _append_decision(
    search: ReviewedSearch,
    decision: str,
    article_ids: Sequence[str],
    note: str,
    reports: Sequence[str] = (),
    label: str = "",
) -> str:
    if len(set(article_ids)) < len(article_ids):
        raise InputError("This decision is about two articles, but both ids are the same.")
    row = dict.fromkeys(COLUMNS, "") | {
        "decision": decision,
        "note": note,
        "label": label,
        "reports": " ".join(reports),
        "decided_at": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "format": str(1 if decision in _PAIR_DECISIONS else FORMAT_VERSION),
    }
    with edit_rows(search.output_directory) as rows:
        for side, article_id in zip("ab", article_ids, strict=False):
            row |= _describe_article(
                search.connection, article_id, side, decision in DUPLICATE_DECISIONS
            )
        rows.append(row)
        *earlier, new = list_decisions(search.decision_reader.resolve_rows(rows))
        replaced = {
            other.row_number
            for other in earlier
            if (
                {other.decision, decision} <= {*_PAIR_DECISIONS}
                and {*other.article_ids} == {*new.article_ids}
            )
            or (
                {other.decision, decision} <= {*DUPLICATE_DECISIONS}
                and {rows[other.row_number - 1][f"article_id_{s}"] for s in "ab"} == {*article_ids}
            )
        }
        remaining = [other for other in earlier if other.row_number not in replaced]
        if contradiction := find_contradiction([*remaining, new]):
            raise InputError(
                f"Not saved: row {len(rows)} would be a contradiction.\n{contradiction}"
            )
        decision_id = compute_decision_id(row)
        # A row with no decision is ignored, but keeps its note and can be restored.
        for old in (rows[number - 1] for number in replaced):
            old["replaced_decision"], old["decision"] = old["decision"], ""
            old["replaced_by"] = _format_reference(decision_id)
    return decision_id


def _format_reference(decision_id: str) -> str:
    """Add a prefix, since a spreadsheet would round an id that looks like a number."""
    return f"decision:{decision_id}"


def _describe_article(
    connection: duckdb.DuckDBPyConnection, article_id: str, side: str, is_record: bool
) -> Row:
    """Return the cells that identify an article, to a reader and after an update."""
    condition = "list_contains(identifiers, ?)" if is_record else "article_id = ?"
    matches = connection.execute(
        f"select title, identifiers from published.articles where {condition}", [article_id]
    ).fetchall()
    if not matches:
        raise _build_unknown_article_error(article_id)
    [(title, identifiers)] = matches
    # A record is named alone: its article's other ids may belong to the other record.
    other_ids = identifiers[1:] if article_id == identifiers[0] else []
    return {
        f"article_id_{side}": article_id,
        f"title_{side}": title or "",
        f"other_ids_{side}": " ".join(other_ids),
    }


def _get_study_id(connection: duckdb.DuckDBPyConnection, article_id: str) -> int:
    query = (
        "select trials.study_id from trials.members "
        "inner join trials.trials using (cluster_id) where article_id = ?"
    )
    if not (matches := connection.execute(query, [article_id]).fetchall()):
        raise _build_unknown_article_error(article_id)
    return matches[0][0]


def _list_reports(connection: duckdb.DuckDBPyConnection, study_id: int) -> list[str]:
    """List the article ids of a study, its primary report first."""
    reports = connection.execute(
        """
        select article_id from trials.members
        inner join trials.trials using (cluster_id) where trials.study_id = $study_id
        order by article_id <> primary_article_id, article_id
        """,
        {"study_id": study_id},
    ).fetchall()
    if not reports:
        raise InputError(f"The results have no study {study_id}. It may have been merged.")
    return [article_id for (article_id,) in reports]


def _build_unknown_article_error(article_id: str) -> InputError:
    return InputError(f"The results have no article {article_id}. A new run may have renamed it.")
