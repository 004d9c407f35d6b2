"""Clustering records into articles, by the matching rules and a reviewer's decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import pyarrow as pa

from evimart.errors import InputError
from evimart.trials.arrow_tables import build_table
from evimart.trials.disjoint_sets import DisjointSets
from evimart.trials.duplicates.blocking import WINDOW_SIZE, generate_candidates
from evimart.trials.duplicates.comparison import Comparison
from evimart.trials.duplicates.identity import (
    select_article_identifiers,
    select_preferred_identifiers,
)
from evimart.trials.duplicates.profile import Profile, build_profiles
from evimart.trials.duplicates.rules import describe_near_match, find_match, has_conflict
from evimart.trials.review.decisions import DuplicateDecision

MAX_NEAR_MATCHES_PER_RECORD = 3
_NEAR_MATCH = pa.struct(
    {"record_id": pa.int32(), "similarity": pa.float64(), "reason": pa.string()}
)
SCHEMA = pa.schema(
    {
        "record_id": pa.int32(),
        "record_key": pa.string(),
        "article_id": pa.string(),
        "preference": pa.int32(),
        "matched_by": pa.string(),
        "identifiers": pa.list_(pa.string()),
        "near_matches": pa.list_(_NEAR_MATCH),
        "is_screening_copy": pa.bool_(),  # a screening tool's copy of a record of the search
    }
)


def assign_articles(records: pa.Table, decisions: Sequence[DuplicateDecision] = ()) -> pa.Table:
    """Return a row of `SCHEMA` for each row of `records`.

    Raises:
        InputError: `decisions` contradict each other.
    """
    profiles = build_profiles(records)
    clustering = _Clustering(profiles)
    clustering.separate(decision for decision in decisions if not decision.is_duplicate)
    clustering.apply_rules()
    clustering.merge(decision for decision in decisions if decision.is_duplicate)
    clusters, near_matches = clustering.list_clusters(), clustering.collect_near_matches()
    identifiers = select_article_identifiers(
        [
            [name for index in cluster for name in profiles[index].identifiers]
            for cluster in clusters
        ]
    )
    rows = [
        (
            *(profiles[index].record_id, profiles[index].identifiers[-1], names[0], preference),
            *(clustering.evidence.get(index), names, near_matches.get(index, [])),
            profiles[index].is_from_screening and not profiles[cluster[0]].is_from_screening,
        )
        for cluster, names in zip(clusters, identifiers, strict=True)
        for preference, index in enumerate(cluster, 1)
    ]
    return build_table(rows, SCHEMA)


class _Clustering:
    """Disjoint sets of indices into `profiles`."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.evidence: dict[int, str] = {}
        self._profiles = profiles
        self._sets: DisjointSets[int] = DisjointSets()
        self._samples: dict[int, list[int]] = {}
        self._near_matches: dict[tuple[int, int], tuple[float, str]] = {}
        # For each record, the records that it must stay apart from, and the row that says so.
        self._separations: dict[int, dict[int, int]] = defaultdict(dict)
        self._indices_by_identifier: dict[str, set[int]] = {}

    def separate(self, decisions: Iterable[DuplicateDecision]) -> None:
        for decision in decisions:
            a, b = map(self._find_side, (decision.identifiers_a, decision.identifiers_b))
            # A record that is parted from its article also has that article's identifier.
            for i, j in product(a if a < b else a - b, b if b < a else b - a):
                self._separations[i][j] = self._separations[j][i] = decision.row_number

    def apply_rules(self) -> None:
        profiles, sets = self._profiles, self._sets
        for i, j in generate_candidates(profiles):
            a, b = profiles[i], profiles[j]
            is_years_apart = a.year and b.year and abs(a.year - b.year) > 1
            has_same_range = a.pages.last and a.pages.first == b.pages.first
            if (
                is_years_apart
                and not has_same_range
                and set(a.identifiers).isdisjoint(b.identifiers)
            ):
                continue  # most candidates, and far sooner than the rules could tell
            if sets.are_connected(i, j) or (i, j) in self._near_matches:
                continue
            pair = Comparison(a, b)
            if not (evidence := find_match(pair)):
                if reason := describe_near_match(pair):
                    self._near_matches[i, j] = (pair.title_similarity, reason)
            elif self._has_conflict(i, j):
                self._near_matches[i, j] = (
                    pair.title_similarity,
                    "One record matches both articles",
                )
            elif not self._find_separation(i, j):
                self._merge_sets(i, j, evidence)

    def merge(self, decisions: Iterable[DuplicateDecision]) -> None:
        """Merge the articles that `decisions` name."""
        for decision in decisions:
            roots = list(map(self._find_roots, (decision.identifiers_a, decision.identifiers_b)))
            if any(len(side) != 1 for side in roots) or roots[0] == roots[1]:
                continue
            [i], [j] = roots
            if row_number := self._find_separation(i, j):
                raise InputError(
                    f"decisions.csv contradicts itself: row {decision.row_number} merges records "
                    f"that row {row_number} says are not duplicates. Remove one of them."
                )
            self._merge_sets(self._get_sample(i)[0], self._get_sample(j)[0], "reviewer")

    def list_clusters(self) -> list[list[int]]:
        clusters = defaultdict(list)
        for index in range(len(self._profiles)):
            clusters[self._sets.get_root(index)].append(index)
        return list(clusters.values())

    def collect_near_matches(self) -> dict[int, list[tuple[int, float, str]]]:
        """Return each record's near matches that no match or decision has settled."""
        near_matches: dict[int, list[tuple[int, float, str]]] = defaultdict(list)
        for (i, j), (similarity, reason) in self._near_matches.items():
            is_full = len(near_matches[j]) >= MAX_NEAR_MATCHES_PER_RECORD
            if not (is_full or self._sets.are_connected(i, j) or self._find_separation(i, j)):
                near_matches[j].append((self._profiles[i].record_id, similarity, reason))
        return near_matches

    def _find_roots(self, identifiers: Sequence[str]) -> set[int]:
        """Return the sets that `identifiers` name. An id that several sets have names none."""
        roots = set(map(self._sets.get_root, self._find_records(identifiers)))
        if len(roots) > 1:
            records = self._find_records(select_preferred_identifiers(identifiers))
            return set(map(self._sets.get_root, records))
        return roots

    def _find_side(self, identifiers: Sequence[str]) -> set[int]:
        """Return the one record that a record key names, or all the records of an article."""
        records = self._find_records(identifiers)
        if identifiers[0].startswith("record:"):
            return records
        return records.union(*(self._find_records([name]) for name in identifiers))

    def _find_records(self, identifiers: Sequence[str]) -> set[int]:
        """Return the records that have the first of `identifiers` that any record has."""
        if not self._indices_by_identifier:
            for index, profile in enumerate(self._profiles):
                for name in profile.identifiers:
                    self._indices_by_identifier.setdefault(name, set()).add(index)
        return next(filter(None, map(self._indices_by_identifier.get, identifiers)), set())

    def _find_separation(self, i: int, j: int) -> int | None:
        """Return the row of decisions.csv that keeps the sets of `i` and `j` apart, if any."""
        for member in self._sets.get_members(i) if self._separations else ():
            for other, row_number in self._separations.get(member, {}).items():
                if self._sets.are_connected(other, j):
                    return row_number
        return None

    def _has_conflict(self, i: int, j: int) -> bool:
        """Test the two sets: a bare record can match both a meeting's abstract and the paper."""
        if len(self._get_sample(i)) == len(self._get_sample(j)) == 1:
            return False
        return any(
            all(has_conflict(Comparison(a, b)) for a, b in product(first, second))
            for first, second in product(self._group_members(i), self._group_members(j))
        )

    def _group_members(self, index: int) -> list[list[Profile]]:
        """Group a set's records by PMID and DOI, so that one miscited record blocks no match."""
        groups = defaultdict(list)
        for member in self._get_sample(index):
            profile = self._profiles[member]
            key = (profile.pmid, profile.doi)
            groups[key if any(key) else member].append(profile)
        return list(groups.values())

    def _get_sample(self, index: int) -> list[int]:
        """Return the most preferred members of a set, which bound the cost of a large one."""
        return self._samples.get(self._sets.get_root(index), [index])

    def _merge_sets(self, i: int, j: int, evidence: str) -> None:
        sample = sorted(self._get_sample(i) + self._get_sample(j))[:WINDOW_SIZE]
        self._samples[self._sets.merge(i, j)] = sample
        for index in (i, j):
            self.evidence.setdefault(index, evidence)
