"""Working copies of the tables that depend on the groups, updated a few neighbourhoods at a time.

A neighbourhood is `stale` if its decisions have changed since a table's last update. It is then
`regrouped`, or `restored` to its published rows if its decisions are the published ones again.
"""

from collections.abc import Collection, Mapping

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials.arrow_tables import drop_rows, select_rows
from evimart.trials.review.group_cache import GroupCache
from evimart.trials.review.incremental_register import IncrementalRegister
from evimart.trials.review.neighbourhoods import History
from evimart.trials.review.search_index import ArticleMask, SearchIndex
from evimart.trials.studies import grouping, register
from evimart.trials.studies.queries import build_query

_GROUP_COLUMNS = ("cluster_id", "is_confirmed", "centrality")
_SUMMARIES = build_query("summaries", articles="from new_articles", groups="from new_groups")


class Regrouping:
    """The tables of the schema `regrouped`. Each starts as a copy of the published one."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, index: SearchIndex, cache: GroupCache
    ) -> None:
        self._connection, self._index, self._cache = connection, index, cache
        self._register = IncrementalRegister(connection)
        [(self._threshold,)] = connection.sql(
            "select value::double from published.run_info "
            "where kind = 'setting' and name = 'threshold'"
        ).fetchall()
        self._study_columns = connection.view("published.trials").columns
        self._has_views = False
        self._is_regrouped = index.build_mask([])
        self._current = {name: index.articles[name].to_numpy().copy() for name in _GROUP_COLUMNS}
        self._groups = grouping.SCHEMA.empty_table()
        self._summaries = self._summarize_groups(index.articles[:0], self._groups)
        connection.execute(f"""
            create or replace table regrouped.members as
            select article_id, article_number, {", ".join(_GROUP_COLUMNS)} from published.articles;
            create or replace table regrouped.trials as from published.trials;
            create or replace table regrouped.links as from published.links;
            create or replace table regrouped.retired_studies as from published.retired_studies;
            create or replace table regrouped.questions as
            select * exclude (rank) from published.review_queue
        """)

    def update_studies(
        self, stale: Collection[int], histories: Mapping[int, History], decisions: pa.Table
    ) -> None:
        """Update each article's group, and each group's study. The other updates read these.

        Args:
            stale: The neighbourhoods to update.
            histories: That of every neighbourhood whose decisions are not the published ones.
            decisions: The table `trials.decisions`.
        """
        if not self._has_views:
            self._create_views()
        is_stale, self._is_regrouped = map(self._index.build_mask, (stale, histories))
        articles = self._index.articles.filter(is_stale & self._is_regrouped)
        changed = {id_: histories[id_] for id_ in stale if id_ in histories}
        cached = self._cache.select_groups(changed)
        for neighbourhood_id in cached["neighbourhood_id"].unique().to_pylist():
            del changed[neighbourhood_id]
        groups = pa.concat_tables([cached, self._build_groups(changed, decisions)])
        stale_ids = self._list_cluster_ids(is_stale)
        self._groups, self._summaries = (
            pa.concat_tables([drop_rows(old, "cluster_id", stale_ids), new]).combine_chunks()
            for old, new in [
                (self._groups, groups),
                (self._summaries, self._summarize_groups(articles, groups)),
            ]
        )
        self._cache.save_groups(self._groups, histories, len(groups) - len(cached))
        self._update_members(
            is_stale, groups.take(pc.index_in(articles["article_id"], groups["article_id"]))
        )
        studies = self._register.update(stale_ids, self._groups, self._summaries)
        indices = pc.index_in(studies["cluster_id"], self._summaries["cluster_id"])
        columns = {
            name: studies[name]
            if name in register.SCHEMA.names
            else self._summaries[name].take(indices)
            for name in self._study_columns
        }
        self._bind_tables(new_studies=pa.table(columns))
        self._replace_clusters(
            "trials", is_stale, "from new_studies", studies["cluster_id"].to_pylist()
        )

    def update_links(self, stale: Collection[int]) -> None:
        is_stale = self._index.build_mask(stale)
        self._bind_tables(
            new_articles=self._index.articles.filter(is_stale),
            new_groups=select_rows(self._groups, "cluster_id", self._list_cluster_ids(is_stale)),
            new_pairs=self._index.select_pairs_within(is_stale),
        )
        sources = {name: f"from new_{name}" for name in ("articles", "groups", "pairs")}
        self._replace_clusters("links", is_stale, build_query("links", **sources))

    def update_review_queue(self, stale: Collection[int]) -> None:
        """Update each question that is about a stale article."""
        is_stale, articles = self._index.build_mask(stale), self._index.articles
        pairs = self._index.select_incident_pairs(is_stale)
        ends = np.stack([pairs["index_a"], pairs["index_b"]])
        cluster_ids = self._current["cluster_id"]
        current = articles.drop_columns(_GROUP_COLUMNS)
        for name, values in self._current.items():
            current = current.append_column(name, [values])
        self._bind_tables(
            new_articles=current.filter(np.isin(cluster_ids, cluster_ids[ends])),
            new_groups=select_rows(self._groups, "cluster_id", self._list_cluster_ids(is_stale)),
            new_pairs=pairs.filter(self._is_regrouped[ends].any(axis=0)),
            stale_articles=articles.select(["article_id"]).filter(is_stale),
        )
        sources = {name: f"from new_{name}" for name in ("articles", "groups", "pairs")}
        self._connection.execute(f"""
            delete from regrouped.questions where {_build_pair_filter("stale_articles")};
            insert into regrouped.questions by name
            {build_query("review_queue", **sources, decisions="from trials.decisions")}
        """)
        if (is_stale & ~self._is_regrouped).any():
            regrouped = articles.select(["article_id"]).filter(self._is_regrouped)
            self._bind_tables(regrouped_articles=regrouped)
            self._connection.execute(f"""
                insert into regrouped.questions select * exclude (rank) from published.review_queue
                where {_build_pair_filter("stale_articles")}
                    and not {_build_pair_filter("regrouped_articles")}
            """)

    def update_retired_studies(self, stale: Collection[int]) -> None:
        """Rebuild the whole table, which is small."""
        previous_ids = pa.array(self._register.list_previous_study_ids(), pa.int32())
        retired = list(self._register.retired_studies.values())
        self._bind_tables(
            previous_ids=pa.table({"study_id": previous_ids}),
            new_studies=pa.Table.from_pylist(retired, register.SCHEMA),
        )
        self._connection.execute("""
            create or replace table regrouped.retired_studies as
            from published.retired_studies where study_id not in (from previous_ids) union all
            select study_id, label, merged_into_study_id, article_ids from new_studies
        """)

    def _build_groups(self, histories: Mapping[int, History], decisions: pa.Table) -> pa.Table:
        """Cluster the neighbourhoods of `histories`. Each keeps its published id."""
        if not histories:
            return grouping.SCHEMA.empty_table()
        mask = self._index.build_mask(histories)
        articles, pairs = self._index.articles.filter(mask), self._index.select_pairs_within(mask)
        numbers = {number for history in histories.values() for number in history.row_numbers}
        decisions = select_rows(decisions, "row_number", numbers)
        groups = grouping.build_groups(articles, pairs, decisions, self._threshold)
        indices = pc.index_in(groups["article_id"], articles["article_id"])
        name = "neighbourhood_id"
        return groups.set_column(
            groups.column_names.index(name), name, articles[name].take(indices)
        )

    def _create_views(self) -> None:
        """Make the views of the schema `trials` read the working copies."""
        replaced = ", ".join(f"members.{name} as {name}" for name in _GROUP_COLUMNS)
        counts = build_query("counts", studies="from regrouped.trials")
        copies = ("members", "trials", "links", "retired_studies")
        queries = {
            **{name: f"from regrouped.{name}" for name in copies},
            "articles": f"""
                select articles.* replace ({replaced}, trials.study_id as study_id)
                from published.articles as articles
                inner join regrouped.members as members using (article_number)
                inner join regrouped.trials as trials on members.cluster_id = trials.cluster_id""",
            "prisma": f"""
                select prisma.* replace (coalesce(counts.count, prisma.count) as count)
                from published.prisma as prisma left join ({counts}) as counts using (stage)
                order by prisma.step""",
            "registrations": build_query("registrations", articles="from trials.articles"),
            "review_queue": build_query("ranked_queue", questions="from regrouped.questions"),
        }
        for name, query in queries.items():
            self._connection.execute(f"create or replace view trials.{name} as {query}")
        self._has_views = True

    def _summarize_groups(self, articles: pa.Table, groups: pa.Table) -> pa.Table:
        self._bind_tables(new_articles=articles, new_groups=groups)
        return self._connection.sql(_SUMMARIES).to_arrow_table()

    def _update_members(self, is_stale: ArticleMask, groups: pa.Table) -> None:
        """Store the groups of the stale articles. `groups` has the regrouped ones, in order."""
        members = self._index.articles.select(["article_number"]).filter(is_stale)
        for name, values in self._current.items():
            values[is_stale] = self._index.articles[name].filter(is_stale)
            values[is_stale & self._is_regrouped] = groups[name]
            members = members.append_column(name, [values[is_stale]])
        self._bind_tables(new_members=members)
        assignments = ", ".join(f"{name} = new_members.{name}" for name in _GROUP_COLUMNS)
        self._connection.execute(f"""
            update regrouped.members as members set {assignments}
            from new_members where members.article_number = new_members.article_number
        """)

    def _replace_clusters(
        self,
        table: str,
        is_stale: ArticleMask,
        query: str,
        other_ids: Collection[int] = (),
    ) -> None:
        """Replace the rows of the stale clusters, and of `other_ids`, with those of `query`."""
        ids = [*self._list_cluster_ids(is_stale), *other_ids]
        self._bind_tables(ids=pa.table({"cluster_id": pa.array(ids, pa.int32())}))
        self._connection.execute(f"""
            delete from regrouped.{table} where cluster_id in (from ids);
            insert into regrouped.{table} {query}
        """)
        if restored_ids := self._list_cluster_ids(is_stale & ~self._is_regrouped):
            self._bind_tables(ids=pa.table({"cluster_id": restored_ids}))
            self._connection.execute(
                f"insert into regrouped.{table} "
                f"from published.{table} where cluster_id in (from ids)"
            )

    def _list_cluster_ids(self, mask: ArticleMask) -> list[int]:
        """List the ids that the articles' clusters can have: each is a member's number."""
        return self._index.articles["article_number"].filter(mask).to_pylist()

    def _bind_tables(self, **tables: pa.Table) -> None:
        for name, table in tables.items():
            self._connection.register(name, table)


def _build_pair_filter(table: str) -> str:
    """Build the condition that either article of a pair is in `table`."""
    return f"(article_id_a in (from {table}) or article_id_b in (from {table}))"
