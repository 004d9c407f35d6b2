import duckdb
import pyarrow as pa
import pytest

from evimart.trials.studies.constraints import Decision
from evimart.trials.studies.grouping import SCHEMA
from evimart.trials.studies.queries import build_query
from tests.trials.test_grouping import build_rows, build_table, link_all, parse_decisions


def list_questions(names, links, decisions=(), registries=None, series=None):
    """Return the queue as (pair, is_grouped, expected_gain), for one-letter articles."""
    rows = build_rows(names, links, decisions=decisions, series=series or {})
    connection = duckdb.connect()
    tables = {
        "groups": pa.Table.from_pylist(rows, SCHEMA),
        "pairs": build_table(
            [(*pair, p, "") for pair, p in links.items()],
            ("article_id_a", "article_id_b", "probability", "reason"),
        ),
        "decisions": build_table(parse_decisions([*decisions, "primary z"]), Decision._fields),
        "articles": pa.Table.from_pylist(
            [
                row
                | {"kind": "article", "is_set_aside": False}
                | {"registrations": [{"registry": (registries or {}).get(name, name)}]}
                | {"trial_series": (series or {}).get(name, [name])}
                for name, row in zip(names, rows, strict=True)
            ]
        ),
    }
    for name, table in tables.items():
        connection.register(f"given_{name}", table)
    questions = build_query("review_queue", **{name: f"from given_{name}" for name in tables})
    ranked = connection.sql(build_query("ranked_queue", questions=questions)).order("rank")
    return ranked.select("article_id_a || article_id_b, is_grouped, expected_gain").fetchall()


def test_two_large_groups_outrank_a_likelier_pair_of_single_reports():
    across = {a + b: 0.2 for a in "abc" for b in "de"}
    links = link_all("abc", 0.95) | {"ab": 1, "bc": 1, "de": 1, "fg": 0.45} | across
    assert list_questions("abcdefg", links) == [("be", False, 1.2), ("fg", False, 0.45)]


def test_an_uncertain_merge_is_one_question_until_it_is_answered():
    links = {"ab": 1, "cd": 1} | {a + b: 0.6 for a in "ab" for b in "cd"}
    assert list_questions("abcd", links) == [("bd", True, 1.6)]
    for decision in ("same ac", "different bd", "confirm abcd"):
        assert not list_questions("abcd", links, [decision])


@pytest.mark.parametrize(
    "settled",
    [
        {"decisions": ["different bc"]},
        {"decisions": ["not_in_study c b"]},
        {"registries": {"b": "ISRCTN", "c": "ISRCTN"}},
        {"series": {"b": ["ZELA 1"], "c": ["ZELA 2"]}},
    ],
)
def test_groups_that_are_known_to_differ_raise_no_question(settled):
    links = {"ab": 1, "ac": 0.4}
    assert list_questions("abc", links) == [("ac", False, 0.4)]
    assert not list_questions("abc", links, **settled)
