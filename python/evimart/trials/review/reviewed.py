"""The published trials tables as they would be after a run with the current decisions."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow as pa

from evimart.io.results_file import connect_results
from evimart.io.sql import quote_identifier
from evimart.trials.arrow_tables import iterate_rows
from evimart.trials.review.article_ids import ID_COLUMNS
from evimart.trials.review.decisions import SCHEMA, DecisionReader, list_decisions
from evimart.trials.review.group_cache import GroupCache
from evimart.trials.review.migration import create_published_views
from evimart.trials.review.neighbourhoods import History, find_changed_neighbourhoods
from evimart.trials.review.regrouping import Regrouping
from evimart.trials.review.search_cache import SearchCache
from evimart.trials.review.search_index import SearchIndex
from evimart.trials.studies.constraints import Decision

# The tables that are updated only on request, since most pages read none of them.
DEFERRED_TABLES = {
    "links": Regrouping.update_links,
    "review_queue": Regrouping.update_review_queue,
    "retired_studies": Regrouping.update_retired_studies,
}


class ReviewedSearch:
    """The schema `trials`, whose tables follow decisions.csv.

    Beside the published tables it has `members`, the quick way to an article's `cluster_id`.

    Args:
        connection: It has the results attached as `results`. This object takes it over, and uses
            its in-memory catalog. Other cursors can read the schema at any time.
        output_directory: Where decisions.csv is.
    """

    _regrouping: Regrouping | None
    _histories: dict[int, History]
    _pending: dict[str, set[int]]

    def __init__(self, connection: duckdb.DuckDBPyConnection, output_directory: Path) -> None:
        self.connection, self.output_directory = connection, output_directory
        connection.execute("use memory")
        self.table_names = create_published_views(connection)
        connection.execute("create schema trials; create schema regrouped")
        self._discard_regrouping()
        if self.table_names:
            self._cache = SearchCache(connection, output_directory)
            self._index = SearchIndex(connection, self._cache)

    @cached_property
    def decision_reader(self) -> DecisionReader:
        articles = self.connection.view("published.articles").select(*ID_COLUMNS)
        return DecisionReader(self.output_directory, articles.to_arrow_table())

    def apply_decisions(self) -> None:
        """Read decisions.csv, and update every table but `DEFERRED_TABLES`."""
        rows = self.decision_reader.read_decisions()
        decisions = pa.Table.from_pylist(rows, SCHEMA)
        histories = self._find_histories(list_decisions(rows))
        stale = {
            neighbourhood_id
            for neighbourhood_id in histories.keys() | self._histories.keys()
            if histories.get(neighbourhood_id) != self._histories.get(neighbourhood_id)
        }
        with self._open_transaction():
            self.connection.register("new_decisions", decisions)
            self.connection.execute(
                "create or replace table trials.decisions as from new_decisions"
            )
            if stale:
                self.prepare_regrouping().update_studies(stale, histories, decisions)
        self._histories = histories
        for neighbourhood_ids in self._pending.values():
            neighbourhood_ids |= stale

    def update_tables(self, names: Collection[str] = DEFERRED_TABLES) -> None:
        """Make those of `names` that are deferred follow the last `apply_decisions`."""
        for name in names:
            if self._regrouping and (stale := self._pending.get(name)):
                with self._open_transaction():
                    DEFERRED_TABLES[name](self._regrouping, stale)
                stale.clear()

    def load_index(self) -> None:
        """Load the articles and pairs before a decision needs them. Any thread may call this."""
        self._index.load_pairs()

    def prepare_regrouping(self) -> Regrouping:
        """Create the working tables, unless an earlier call or decision has."""
        if self._regrouping is None:
            self._regrouping = Regrouping(self.connection, self._index, GroupCache(self._cache))
        return self._regrouping

    @cached_property
    def _published_decisions(self) -> list[Decision]:
        table = self.connection.sql("from published.decisions order by row_number").to_arrow_table()
        return list(map(Decision._make, iterate_rows(table, Decision._fields)))

    def _find_histories(self, current: list[Decision]) -> dict[int, History]:
        published = self._published_decisions
        if published == current:
            return {}
        return find_changed_neighbourhoods(published, current, self._index.neighbourhood_ids)

    @contextmanager
    def _open_transaction(self) -> Iterator[None]:
        """Show other cursors either the old tables or the new ones."""
        self.connection.begin()
        try:
            yield
        except BaseException:
            self.connection.rollback()
            self._discard_regrouping()  # its arrays no longer match the tables
            raise
        self.connection.commit()

    def _discard_regrouping(self) -> None:
        self._regrouping, self._histories = None, {}
        self._pending = {name: set() for name in DEFERRED_TABLES}
        views = {
            name: f"from published.{name}"
            for name in map(quote_identifier, set(self.table_names) - {"decisions"})
        }
        if views:
            views["members"] = "from published.articles"
        for name, query in views.items():
            self.connection.execute(f"create or replace view trials.{name} as {query}")


def open_reviewed(
    output_directory: Path, deferred: Collection[str] = DEFERRED_TABLES
) -> ReviewedSearch:
    """Open the results' search, as it follows decisions.csv now.

    Args:
        deferred: Those of `DEFERRED_TABLES` that will be read.
    """
    search = ReviewedSearch(connect_results(output_directory), output_directory)
    if search.table_names:
        search.apply_decisions()
        search.update_tables(deferred)
    return search
