"""The regrouped articles on disk, so that a restart need not cluster them again."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials.review.neighbourhoods import History
from evimart.trials.review.search_cache import SearchCache
from evimart.trials.studies.grouping import SCHEMA

MAX_UNSAVED_ARTICLES = 1_000  # a restart clusters at most so many again
_SCHEMA = SCHEMA.append(pa.field("history", pa.string()))


class GroupCache:
    """Rows of `build_groups`, each valid for one history of decisions."""

    def __init__(self, cache: SearchCache) -> None:
        self._cache, self._unsaved_count = cache, 0
        self._stored = cache.read_table("groups") or _SCHEMA.empty_table()

    def select_groups(self, histories: Mapping[int, History]) -> pa.Table:
        """Select the stored rows of the neighbourhoods that had these `histories`."""
        is_valid = pc.equal(self._stored["history"], _list_digests(self._stored, histories))
        return self._stored.filter(is_valid).drop_columns("history")

    def save_groups(
        self, groups: pa.Table, histories: Mapping[int, History], new_count: int
    ) -> None:
        """Store `groups`, once `MAX_UNSAVED_ARTICLES` have been clustered since the last save.

        Args:
            groups: The row of every regrouped article.
            histories: Those of their neighbourhoods.
            new_count: The number of articles that were just clustered.
        """
        self._unsaved_count += new_count
        if self._unsaved_count <= MAX_UNSAVED_ARTICLES:
            return
        self._unsaved_count = 0
        table = groups.append_column("history", _list_digests(groups, histories))
        self._cache.write_table("groups", table)


def _list_digests(groups: pa.Table, histories: Mapping[int, History]) -> pa.ChunkedArray:
    """List the digest of each row's history, or null if `histories` lacks its neighbourhood."""
    digests = pa.array([history.compute_digest() for history in histories.values()], pa.string())
    neighbourhood_ids = pa.array(list(histories), pa.int32())
    return digests.take(pc.index_in(groups["neighbourhood_id"], neighbourhood_ids))
