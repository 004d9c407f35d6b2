import duckdb
import numpy as np
import pytest

from evimart.trials.linkage.pairs import load_pairs


@pytest.mark.parametrize("max_loaded", [0, 1_000_000])
def test_pairs_are_loaded_in_index_order_whatever_the_row_order(monkeypatch, max_loaded):
    monkeypatch.setattr("evimart.trials.linkage.pairs.MAX_LOADED_PAIRS", max_loaded)
    connection = duckdb.connect()
    connection.execute("""
        create table articles as
        select range::int as article, 0 as topic, article // 2 as trial, 1 as registries
        from range(800) order by hash(article);
        create table features as  -- of several row groups, which are scanned in parallel
        select a.article as article_a, b.article as article_b, a.article + 2 * b.article as size,
            nullif(b.article % 3, 0) = 1 as flag,
            row_number() over (order by a.article, b.article) - 1 as pair_index
        from articles as a join articles as b on a.article < b.article order by hash(size)
    """)
    pairs = load_pairs(connection.table("articles"), connection.table("features"))
    a, b = np.triu_indices(800, 1)
    features = {"size": a + 2 * b, "flag": np.choose(b % 3, [np.nan, 1, 0])}
    np.testing.assert_equal(
        (pairs.a, pairs.b, pairs.is_same, dict(pairs.features)), (a, b, a // 2 == b // 2, features)
    )
