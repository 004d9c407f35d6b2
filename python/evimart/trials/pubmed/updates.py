"""Applying PubMed's update files, which replace and delete earlier records."""

from collections import defaultdict

import pyarrow as pa

from evimart.trials.arrow_tables import iterate_rows


class PubmedUpdates:
    """The last record of a PMID's highest version is kept, unless deleted."""

    def __init__(self) -> None:
        self._histories: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        self._deleted_ids: set[int] = set()

    def apply(self, topic: str, entries: pa.Table, earlier_count: int) -> None:
        """Apply a result of `parse_export`, whose records follow `earlier_count` others."""
        for pmid, version, position in iterate_rows(entries, ("pmid", "version", "position")):
            history = self._histories[topic, pmid]
            if position is None:
                self._deleted_ids.update(id_ for other, id_ in history if other == version)
                history[:] = [entry for entry in history if entry[0] != version]
            elif pmid:
                history.append((version, earlier_count + position))

    def get_statuses(self) -> dict[int, str]:
        """Return the status of each replaced or deleted record, by `record_id`."""
        older = (entry for history in self._histories.values() for entry in sorted(history)[:-1])
        replaced = {record_id: "replaced" for _, record_id in older}
        return replaced | dict.fromkeys(self._deleted_ids, "deleted")
