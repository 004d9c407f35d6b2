"""The last full run's extracts and scored pairs, from which an incremental update starts.

An update never changes the baseline, so its differences from a full run don't accumulate.
"""

import shutil
from pathlib import Path

import duckdb
from pydantic import BaseModel

from evimart.io.atomic import replace_atomically
from evimart.io.source import quote_path
from evimart.nodes.provenance import compute_digest
from evimart.paths import ensure_work_directory
from evimart.trials.cache import compute_cache_key
from evimart.trials.linkage.logistic import Logistic
from evimart.trials.linkage.model import get_model_path
from evimart.trials.search import Search

type Relation = duckdb.DuckDBPyRelation

MIN_ARTICLES = 10_000  # a smaller search gains too little, unless `incremental` is set
MAX_CHANGED_SHARE = 0.05  # of the baseline's articles; beyond it the terms' weights are stale
_DIGESTS = "article, article_id, hash(*columns(* exclude (article, trial))) as digest"
_NO_PAIRS = """
    select ''::varchar as article_id_a, ''::varchar as article_id_b, 0::double as probability
    limit 0"""


class _Record(BaseModel):
    key: str
    article_count: int
    first_pass: Logistic


class Baseline:
    """The baseline of an output directory, whose lock the caller holds.

    Args:
        session: The connection of the dbt model.
        search: The settings of this run.
        output_directory: Where the baseline is kept.
    """

    def __init__(
        self, session: duckdb.DuckDBPyConnection, search: Search, output_directory: Path
    ) -> None:
        self._session, self._search = session, search
        self._directory = ensure_work_directory(output_directory) / "linkage"
        self._extracts_path = self._directory / "extracts.parquet"
        self._pairs_path = self._directory / "pairs.parquet"
        self._record_path = self._directory / "record.json"

    def select_extracts(self, articles: Relation) -> Relation:
        """Return the extracts of the unchanged `articles`, or no rows if a full run is due."""
        if self._is_enabled(len(articles)) and self._is_current():
            digests = articles.select(_DIGESTS).to_arrow_table()
            extracts = self._session.from_arrow(digests).join(
                self._read_table(self._extracts_path), "article_id, digest"
            )
            changed_count = self.count_changes(articles, extracts)
            if changed_count <= MAX_CHANGED_SHARE * self._read_record().article_count:
                return extracts.select("* exclude (article_id, digest)")
        return articles.select("article").limit(0)

    def select_pairs(self, articles: Relation, cached: Relation) -> Relation:
        """Return the scored pairs whose two articles are among the `cached` extracts."""
        if not len(cached):
            return self._session.sql(_NO_PAIRS)
        ids = articles.join(cached, "article", "semi").select("article_id").sql_query()
        pairs = self._read_table(self._pairs_path).sql_query()
        return self._session.sql(
            f"from ({pairs}) where article_id_a in ({ids}) and article_id_b in ({ids})"
        )

    def read_first_pass(self) -> Logistic:
        return self._read_record().first_pass

    def count_changes(self, articles: Relation, cached: Relation) -> int:
        """Count the articles that were added and removed. One that was edited counts as both."""
        return len(articles) + self._read_record().article_count - 2 * len(cached)

    def replace(
        self, articles: Relation, extracts: Relation, pairs: Relation, first_pass: Logistic
    ) -> None:
        """Store the tables of a full run. The record that validates them comes last."""
        self._record_path.unlink(missing_ok=True)
        shutil.rmtree(self._directory, ignore_errors=True)
        if not self._is_enabled(len(articles)):
            return
        self._directory.mkdir()
        keyed = articles.select(_DIGESTS).join(extracts, "article").select("* exclude (article)")
        keyed.to_parquet(str(self._extracts_path), row_group_size=10_000)
        pairs.to_parquet(str(self._pairs_path))
        record = _Record(
            key=self._compute_key(), article_count=len(articles), first_pass=first_pass
        )
        with replace_atomically(self._record_path) as draft:
            draft.write_text(record.model_dump_json())

    def _is_enabled(self, article_count: int) -> bool:
        is_requested = self._search.incremental
        return article_count >= MIN_ARTICLES if is_requested is None else is_requested

    def _is_current(self) -> bool:
        if not all(map(Path.exists, (self._record_path, self._extracts_path, self._pairs_path))):
            return False
        return self._compute_key() in self._record_path.read_text()  # before trusting its layout

    def _compute_key(self) -> str:
        search = self._search
        model_digest = compute_digest(get_model_path(search))
        return compute_cache_key(model_digest, search.model == "aggregator", search.adapt)

    def _read_record(self) -> _Record:
        return _Record.model_validate_json(self._record_path.read_bytes())

    def _read_table(self, path: Path) -> Relation:
        return self._session.sql(
            f"from read_parquet({quote_path(path)}, hive_partitioning = false)"
        )
