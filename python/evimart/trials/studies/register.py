"""Giving each group the id and label that its study had before, or new ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import pyarrow as pa

from evimart.trials.arrow_tables import build_table, iterate_rows

SCHEMA = pa.schema(
    {
        "study_id": pa.int32(),
        "cluster_id": pa.int32(),  # null for a retired study
        "label": pa.string(),
        "default_label": pa.string(),
        "merged_into_study_id": pa.int32(),
        "article_ids": pa.list_(pa.string()),  # of a retired study
    }
)


class Group(NamedTuple):
    cluster_id: int
    citation: str  # the first author and year of its primary report
    citations: list[str]  # those of all its reports
    chosen_label: str | None


class PreviousReport(NamedTuple):
    study_id: int
    default_label: str
    previous_article_id: str
    was_primary: bool
    is_retired: bool
    cluster_id: int | None  # its group now; null if it has left the search
    is_moved: bool | None


def build_register(
    groups: pa.Table,
    previous_reports: pa.Table,
    max_study_id: int,
    reserved_labels: Iterable[str] = (),
) -> pa.Table:
    """Return one row per study, current or retired.

    Args:
        groups: The fields of `Group`.
        previous_reports: The fields of `PreviousReport`.
        max_study_id: The highest id ever issued. A new study's id is this plus its `cluster_id`,
            so it doesn't depend on which other studies are new.
        reserved_labels: Those of the studies that are not being regrouped.
    """
    current = sorted(map(Group._make, iterate_rows(groups, Group._fields)))
    previous = list(
        map(PreviousReport._make, iterate_rows(previous_reports, PreviousReport._fields))
    )
    reports = defaultdict(list)
    for report in previous:
        reports[report.study_id].append(report)
    study_ids = _inherit_ids(previous)
    inherited_ids = set(study_ids.values())
    labels = _inherit_labels(current, study_ids, reports)
    retired = {
        id_: own[0].default_label for id_, own in reports.items() if id_ not in inherited_ids
    }

    taken = {*reserved_labels, *labels.values(), *retired.values()}
    chosen = {}
    for group in current:
        if name := group.chosen_label:
            is_free = name == labels.get(group.cluster_id) or name in retired.values()
            chosen[group.cluster_id] = name if is_free else _claim_label(name, taken)
    suffixes: dict[str, count[int]] = defaultdict(lambda: count(2))
    rows: list[tuple[object, ...]] = []
    for group in current:
        cluster_id = group.cluster_id
        study_ids.setdefault(cluster_id, max_study_id + cluster_id)
        label = labels.get(cluster_id) or _claim_label(group.citation, taken, suffixes)
        rows.append(
            (study_ids[cluster_id], cluster_id, chosen.get(cluster_id, label), label, None, None)
        )
    for study_id, label in retired.items():
        destinations = Counter(study_ids[r.cluster_id] for r in reports[study_id] if r.cluster_id)
        merged_into = min(destinations, key=lambda id_: (-destinations[id_], id_), default=None)
        article_ids = sorted({report.previous_article_id for report in reports[study_id]})
        rows.append((study_id, None, label, label, merged_into, article_ids))
    return build_table(rows, SCHEMA)


def _inherit_ids(previous: Sequence[PreviousReport]) -> dict[int, int]:
    """Match groups to previous studies, one to one, those that share most reports first.

    A report that a reviewer moved takes no id along, and a retired id returns only to a group that
    inherits no other.
    """
    overlaps: dict[tuple[bool, int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for report in previous:
        if report.cluster_id is not None:
            overlap = overlaps[report.is_retired, report.study_id, report.cluster_id]
            overlap[0] -= not report.is_moved
            overlap[1] -= 1
            overlap[2] -= report.was_primary
    study_ids: dict[int, int] = {}
    claimed = set()
    for _, study_id, cluster_id in sorted(overlaps, key=lambda k: (k[0], overlaps[k], k[1:])):
        if cluster_id not in study_ids and study_id not in claimed:
            study_ids[cluster_id] = study_id
            claimed.add(study_id)
    return study_ids


def _inherit_labels(
    groups: Sequence[Group], study_ids: dict[int, int], reports: dict[int, list[PreviousReport]]
) -> dict[int, str]:
    """Keep each label with its id, unless the report that it cites is now in another group.

    The label then follows that report, if its group is a new study.
    """
    by_cluster = {group.cluster_id: group for group in groups}
    labels: dict[int, str] = {}
    for cluster_id, study_id in study_ids.items():
        label = reports[study_id][0].default_label
        citation = re.sub(r" \(\d+\)$", "", label)
        clusters = [cluster_id, *sorted({r.cluster_id for r in reports[study_id] if r.cluster_id})]
        owner = next((c for c in clusters if citation in by_cluster[c].citations), cluster_id)
        if owner == cluster_id or owner not in study_ids:
            labels.setdefault(owner, label)
    return labels


def _claim_label(name: str, taken: set[str], suffixes: dict[str, count[int]] | None = None) -> str:
    """Add `name` to `taken`, with the lowest free number after it if it is there already."""
    label, numbers = name, count(2) if suffixes is None else suffixes[name]
    while label in taken:
        label = f"{name} ({next(numbers)})"
    taken.add(label)
    return label
