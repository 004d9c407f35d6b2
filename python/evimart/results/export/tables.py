"""Selecting the tables to export, and streaming their rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from evimart.io.sql import quote_identifier
from evimart.results.snapshot import Snapshot

BATCH_ROWS = 2_000
# These have about ten rows an article, and would be most of a workbook.
PAIR_TABLES = ("trials.pairs", "trials.closest_articles")


@dataclass
class ExportTable:
    """A published table, flattened for a spreadsheet.

    Args:
        full_name: Its schema and name.
        on_rows: Called with the number of rows in each batch that has been consumed.
    """

    results: Snapshot
    full_name: str
    on_rows: Callable[[int], object] = lambda _: None

    def __post_init__(self) -> None:
        self.job, _, self.name = self.full_name.partition(".")
        self.description, self.column_descriptions = self.results.describe_table(self.full_name)
        if self._is_articles:
            label = {"trial": "The label of its trial, as in trials."}
            self.column_descriptions = label | self.column_descriptions

    @property
    def has_patient_rows(self) -> bool:
        return "patient_id" in self.column_descriptions

    @property
    def row_count(self) -> int:
        return self.results.count_rows(self.full_name)

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [
            (name, pa.string() if pa.types.is_list(t) else t) for name, t in self._types.items()
        ]
        return pa.schema([("trial", pa.string())] * self._is_articles + fields)

    def iterate_batches(self) -> Iterator[pa.RecordBatch]:
        for batch in self.results.stream_query(self._query, BATCH_ROWS):
            yield batch
            self.on_rows(batch.num_rows)

    @property
    def _is_articles(self) -> bool:
        return self.full_name == "trials.articles"

    @cached_property
    def _types(self) -> dict[str, pa.DataType]:
        source = self.results.prepare_table(self.full_name)
        return {f.name: f.type for f in self.results.stream_query(f"from {source} limit 0").schema}

    @cached_property
    def _query(self) -> str:
        """Select the columns, with each list joined as text."""
        source = self.results.prepare_table(self.full_name)
        types = {quote_identifier(name): type_ for name, type_ in self._types.items()}
        columns = ", ".join(
            f"nullif(array_to_string(source.{name}::varchar[], '; '), '') as {name}"
            if pa.types.is_list(type_)
            else f"source.{name}"
            for name, type_ in types.items()
        )
        if not self._is_articles:
            return f"select {columns} from {source} as source"
        return f"""
            select studies.label as trial, {columns} from {source} as source
            inner join {self.results.prepare_table("trials.trials")} as studies using (cluster_id)
            order by trial, source.article_id"""


def select_tables(
    results: Snapshot, names: Sequence[str], file_format: str, includes_patients: bool
) -> list[ExportTable]:
    """Return the tables in `names` or, if it is empty, the defaults for `file_format`."""
    if names:
        matches = (match for name in names for match in results.match_tables(name))
        return [ExportTable(results, name) for name in dict.fromkeys(matches)]
    omitted = PAIR_TABLES if file_format == "xlsx" else ()
    tables = [ExportTable(results, name) for name in results.list_tables() if name not in omitted]
    return [table for table in tables if includes_patients or not table.has_patient_rows]
