"""The ids and labels of regrouped studies, recomputed only where a change can reach them.

`build_register` couples two groups only if they share a previous study, or a label's stem: the
text before its number. So it is run on one connected component of that graph at a time.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials.arrow_tables import drop_rows, iterate_rows, select_rows
from evimart.trials.studies.queries import build_query
from evimart.trials.studies.register import Group, build_register

type Key = int | str  # the id of a previous study, or a stem

_STEM_END = " ("
_LABELS = f"""
    select study_id, label, split_part(label, '{_STEM_END}', 1) as stem from (
        select study_id, unnest([label, default_label]) as label from published.trials
        union select study_id, label from published.retired_studies
    )"""


class IncrementalRegister:
    """The register of the regrouped clusters, which `update` keeps equal to a full rebuild."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        reports = build_query(
            "registered_reports",
            articles="select article_id, study_id, null::varchar[] as identifiers "
            "from published.articles",
            studies="from published.trials",
            retired_studies="from published.retired_studies",
        )
        self._reports = connection.sql(reports).to_arrow_table()
        self._labels = connection.sql(_LABELS).to_arrow_table()
        self._max_study_id = pc.max(self._labels["study_id"]).as_py()
        self._keys: dict[int, set[Key]] = {}
        self._cluster_ids: dict[Key, set[int]] = defaultdict(set)
        self.retired_studies: dict[int, dict[str, Any]] = {}

    def list_previous_study_ids(self) -> list[int]:
        """List the published studies, current or retired, that have a regrouped report."""
        return [key for key, ids in self._cluster_ids.items() if ids and isinstance(key, int)]

    def update(self, stale_ids: Collection[int], groups: pa.Table, summaries: pa.Table) -> pa.Table:
        """Return the register's rows for each cluster whose id or label may have changed.

        Args:
            stale_ids: They include every `cluster_id` that was added, changed or removed.
            groups: The row of `build_groups` for every regrouped article.
            summaries: The fields of `Group`, for every regrouped cluster.
        """
        keys = self._remove_clusters(stale_ids)
        keys |= self._add_clusters(
            *(select_rows(table, "cluster_id", stale_ids) for table in (groups, summaries))
        )
        cluster_ids = self._expand_keys(keys)
        study_ids = [key for key in keys if isinstance(key, int) and self._cluster_ids[key]]
        previous = select_rows(self._reports, "study_id", study_ids)
        indices = pc.index_in(previous["previous_article_id"], groups["article_id"])
        for name in ("cluster_id", "is_moved"):
            previous = previous.append_column(name, groups[name].take(indices))
        labels = select_rows(self._labels, "stem", [key for key in keys if isinstance(key, str)])
        register = build_register(
            select_rows(summaries, "cluster_id", cluster_ids).select(Group._fields),
            previous,
            self._max_study_id,
            drop_rows(labels, "study_id", study_ids)["label"].to_pylist(),
        )
        is_retired = register["cluster_id"].is_null()
        kept = {id_: row for id_, row in self.retired_studies.items() if id_ not in keys}
        retired = {row["study_id"]: row for row in register.filter(is_retired).to_pylist()}
        self.retired_studies = kept | retired
        return register.filter(pc.invert(is_retired))

    def _remove_clusters(self, cluster_ids: Collection[int]) -> set[Key]:
        """Remove the clusters from the graph, and return their keys."""
        removed: set[Key] = set()
        for cluster_id in cluster_ids:
            for key in self._keys.pop(cluster_id, ()):
                self._cluster_ids[key].remove(cluster_id)
                removed.add(key)
        return removed

    def _add_clusters(self, groups: pa.Table, summaries: pa.Table) -> set[Key]:
        """Add the clusters to the graph, and return their keys."""
        owners = dict(iterate_rows(groups, ("article_id", "cluster_id")))
        reports = select_rows(self._reports, "previous_article_id", owners)
        labels = select_rows(self._labels, "study_id", reports["study_id"].to_pylist())
        stems = defaultdict(list)
        for study_id, stem in iterate_rows(labels, ("study_id", "stem")):
            stems[study_id].append(stem)
        edges = {
            (owners[article_id], key)
            for article_id, study_id in iterate_rows(reports, ("previous_article_id", "study_id"))
            for key in (study_id, *stems[study_id])
        } | {
            (cluster_id, name.partition(_STEM_END)[0])
            for cluster_id, *names in iterate_rows(
                summaries, ("cluster_id", "citation", "chosen_label")
            )
            for name in filter(None, names)
        }
        for cluster_id, key in edges:
            self._keys.setdefault(cluster_id, set()).add(key)
            self._cluster_ids[key].add(cluster_id)
        return {key for _, key in edges}

    def _expand_keys(self, keys: set[Key]) -> set[int]:
        """Add to `keys` all that are connected to them, and return the clusters that have any."""
        cluster_ids: set[int] = set()
        stack = list(keys)
        while stack:
            for cluster_id in self._cluster_ids[stack.pop()] - cluster_ids:
                cluster_ids.add(cluster_id)
                stack += self._keys[cluster_id] - keys
                keys |= self._keys[cluster_id]
        return cluster_ids
