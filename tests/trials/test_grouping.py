from collections import defaultdict
from itertools import combinations

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import DisjointSet

from evimart.trials.studies.constraints import Decision, find_contradiction
from evimart.trials.studies.grouping import PAIR_COLUMNS, build_groups
from evimart.trials.studies.rules import Article

ONE, TWO, OTHER_REGISTRY = "NCT99000001", "NCT99000002", "ISRCTN99000001"


def build_table(rows, names):
    return pa.table({name: [row[i] for row in rows] for i, name in enumerate(names)})


def parse_decisions(texts):
    """Parse decisions such as "same ab", "not_in_study a bc" and "confirm abc"."""
    decisions = []
    for number, (kind, *groups) in enumerate(map(str.split, texts), 1):
        a, *others = "".join(groups)
        b = None if kind in ("confirm", "name", "primary") else others[0]
        reports = others if kind in ("confirm", "not_in_study") else []
        decisions.append(Decision(number, kind, a, b, "Named" if kind == "name" else None, reports))
    return decisions


def build_rows(names, links=None, own=None, pooled=None, decisions=(), **facts):
    """Group one-letter articles. A pair is written "ab"."""
    own, pooled = own or {}, pooled or {}
    articles = [
        Article(
            article_id=name,
            article_number=ord(name),
            kind="review" if name in facts.get("reviews", "") else "article",
            registry_numbers=own.get(name, []),
            named_numbers=own.get(name) or pooled.get(name, []),
            corrects_article_id=facts.get("corrects", {}).get(name),
            is_set_aside=name in facts.get("aside", ""),
            version_of_article_id=facts.get("versions", {}).get(name),
            trial_series=facts.get("series", {}).get(name, []),
            conditions=facts.get("conditions", {}).get(name, []),
            previous_study_id=facts.get("previous", {}).get(name),
        )
        for name in names
    ]
    return build_groups(
        build_table(articles, Article._fields),
        build_table([(*pair, p) for pair, p in (links or {}).items()], PAIR_COLUMNS),
        build_table(parse_decisions(decisions), Decision._fields),
        facts.get("threshold", 0.5),
    ).to_pylist()


def find_groups(*arguments, **keywords):
    """Return the groups, as in {"ab", "c"}, having checked that a tree of joins spans each."""
    rows, groups = build_rows(*arguments, **keywords), defaultdict(str)
    tree = DisjointSet(row["article_id"] for row in rows)
    for row in rows:
        groups[row["cluster_id"]] += row["article_id"]
        assert all(tree.merge(row["article_id"], join["article_id"]) for join in row["joins"])
    assert all(cluster == ord(members[0]) for cluster, members in groups.items())
    assert {"".join(sorted(members)) for members in tree.subsets()} == set(groups.values())
    return set(groups.values())


def link_all(names, probability=0.9):
    return {a + b: probability for a, b in combinations(names, 2)}


def test_the_model_links_by_average_not_by_chain():
    assert find_groups("abc", {"ab": 0.9, "bc": 0.8}) == {"ab", "c"}
    assert find_groups("abc", {"ab": 0.9, "bc": 0.8, "ac": 0.3}) == {"abc"}


def test_one_number_joins_and_two_in_a_registry_separate():
    own = {"a": [ONE], "b": [ONE], "c": [TWO]}
    assert find_groups("abcd", {"ac": 1, "bc": 1, "cd": 0.9, "ad": 0.9}, own) == {"ab", "cd"}


@pytest.mark.parametrize("names", ["abcde", "bdace", "dcbea"])
def test_reports_of_one_number_follow_the_comparison_that_they_resemble(names):
    first, second, of_first, of_second, unlinked = names
    own = {name: [ONE] for name in names}
    pairs = {(first, of_first): 0.4, (second, of_second): 0.2, (first, of_second): 0.1}
    links = {"".join(sorted(pair)): probability for pair, probability in pairs.items()}
    assert find_groups("abcde", links, own) == {"abcde"}
    groups = find_groups("abcde", links, own, decisions=[f"different {first}{second}"])
    assert {frozenset(group) - {unlinked} for group in groups} == {
        frozenset(first + of_first),
        frozenset(second + of_second),
    }


def test_a_trial_may_be_in_several_registries():
    own = {"a": [ONE], "b": [ONE, OTHER_REGISTRY], "c": [OTHER_REGISTRY]}
    assert find_groups("abc", own=own) == {"abc"}
    assert find_groups("ac", {"ac": 0.9}, own) == {"ac"}
    assert find_groups("abcd", own=own | {"d": [TWO, OTHER_REGISTRY]}) == {"abc", "d"}


@pytest.mark.parametrize("second", [TWO, OTHER_REGISTRY])
def test_a_pooled_analysis_merges_no_trials(second):
    own, pooled = {"a": [ONE], "b": [second]}, {name: [ONE, second] for name in "cd"}
    assert find_groups("abcd", {"ac": 1, "bc": 1}, own, pooled) == {"a", "b", "cd"}


def test_a_report_joins_its_trial_before_a_pooled_analysis_of_it():
    links = {"ab": 0.95, "bc": 0.99}
    assert find_groups("abc", links, {"a": [ONE]}, {"c": [ONE, TWO]}) == {"ab", "c"}


def test_reviews_and_articles_set_aside_stay_alone():
    own = {"a": [ONE], "c": [ONE]}
    assert find_groups("abc", link_all("abc"), own, reviews="b", aside="c") == set("abc")


def test_a_notice_joins_its_article():
    assert find_groups("abc", own={"a": [ONE], "b": [ONE]}, corrects={"c": "b"}) == {"abc"}


def test_versions_of_an_article_are_one_study():
    assert find_groups("abc", versions={"b": "a"}) == {"ab", "c"}


def test_the_model_joins_no_two_trials_of_a_series_but_a_registry_number_does():
    series = {"a": ["ZELA 1"], "c": ["ZELA 3"], "d": ["ZELA 1+3"]}
    links = link_all("abcd") | {"ab": 1}
    assert find_groups("abcd", links, series=series) == {"ab", "c", "d"}
    assert find_groups("ac", own={"a": [ONE], "c": [ONE]}, series=series) == {"ac"}


def test_trials_in_different_diseases_are_not_joined_through_their_teams_pilot_study():
    links, conditions = {"ab": 0.9, "bc": 0.8, "ac": 0.01}, {"a": ["gout"], "c": ["asthma"]}
    assert find_groups("abc", links, threshold=0.3) == {"abc"}
    assert find_groups("abc", links, threshold=0.3, conditions=conditions) == {
        "ab",
        "c",
    }
    assert find_groups("ac", {"ac": 0.6}, threshold=0.3, conditions=conditions) == {"ac"}
    conditions["c"].append("gout")
    assert find_groups("ac", {"ac": 0.4}, threshold=0.3, conditions=conditions) == {"ac"}


def test_a_reviewer_outranks_registries_and_the_model():
    assert find_groups("ab", own={"a": [ONE], "b": [TWO]}, decisions=["same ab"]) == {"ab"}
    own, decisions = {name: [ONE] for name in "abc"}, ["different ab", "different ac"]
    assert find_groups("abc", own=own, decisions=decisions) == {"a", "bc"}
    assert find_groups("ab", {"ab": 1}, decisions=["different ba"]) == {"a", "b"}


def test_same_joins_whole_groups():
    assert find_groups("abcd", {"ab": 0.6, "cd": 0.6}, decisions=["same bc"]) == {"abcd"}


@pytest.mark.parametrize(
    "evidence", [{"links": {"ab": 1}}, {"corrects": {"b": "a"}}, {"versions": {"b": "a"}}]
)
def test_same_joins_whole_groups_with_different_registry_numbers(evidence):
    own = {"a": [ONE], "c": [TWO]}
    assert find_groups("abc", own=own, decisions=["same bc"], **evidence) == {"abc"}


def test_decisions_chain_through_an_absent_article():
    assert find_groups("ab", decisions=["same ax", "same xb"]) == {"ab"}
    assert find_groups("ab", {"ab": 1}, decisions=["same ax", "different xb"]) == {"a", "b"}


def test_a_removed_report_takes_its_notice_and_can_join_another_study():
    links, decisions = link_all("abc") | {"de": 1}, ["not_in_study a bc"]
    assert find_groups("abcden", links, decisions=decisions, corrects={"n": "a"}) == {
        "an",
        "bc",
        "de",
    }
    assert find_groups("abcde", links, decisions=[*decisions, "same ad"]) == {"ade", "bc"}


def test_a_removed_report_is_grouped_again_once_the_model_finds_its_own_study():
    assert find_groups("abcd", {"ad": 1, "bc": 1}, decisions=["not_in_study a bc"]) == {"ad", "bc"}


def test_the_model_neither_splits_a_confirmed_study_nor_merges_another_into_it():
    facts = {"decisions": ["confirm abc"], "previous": {"a": 1, "b": 1, "c": 1, "d": 2, "e": 2}}
    assert find_groups("abcde", {"ab": 1} | link_all("cde"), **facts) == {"abc", "de"}
    assert find_groups("abcde", link_all("abcde"), **facts) == {"abc", "de"}
    assert find_groups("abcn", link_all("abcn"), **facts) == {"abcn"}  # n is new to the search
    assert find_groups("abcd", link_all("abcd"), decisions=["confirm ab", "confirm cd"]) == {
        "ab",
        "cd",
    }


def test_a_name_stays_with_the_study_when_its_report_is_removed_but_a_primary_choice_lapses():
    decisions = ["name a", "primary b", "primary a", "not_in_study a bc"]
    rows = build_rows("abc", link_all("abc"), decisions=decisions)
    assert [row["chosen_label"] for row in rows] == [None, "Named", "Named"]
    assert [row["is_chosen_primary"] for row in rows] == [False, True, False]


def test_a_later_action_overrides_an_earlier_decision_without_contradiction():
    assert not find_contradiction(parse_decisions(["same ab", "not_in_study a b", "different ab"]))
    assert not find_contradiction(parse_decisions(["different ab", "move ab"]))
    assert find_contradiction(parse_decisions(["confirm abc", "different bc"]))


NAMES = "abcdefg"
PAIRS = st.sampled_from(["".join(pair) for pair in combinations(NAMES, 2)])
LINKS = st.dictionaries(PAIRS, st.floats(0, 1))
NUMBERS = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([[ONE], [TWO]]))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(LINKS, NUMBERS, st.lists(PAIRS, max_size=3), st.lists(PAIRS, max_size=4))
def test_consistent_decisions_always_hold(links, own, same, different):
    decided = DisjointSet(NAMES)
    for pair in same:
        decided.merge(*pair)
    different = [pair for pair in different if not decided.connected(*pair)]
    decisions = [f"same {pair}" for pair in same] + [f"different {pair}" for pair in different]
    groups = find_groups(NAMES, links, own, decisions=decisions)
    grouped = {"".join(pair) for members in groups for pair in combinations(members, 2)}
    assert grouped >= set(same)
    assert grouped.isdisjoint(different)
    if not same:
        assert all(own[a] == own[b] for a, b in grouped if a in own and b in own)
    reversed_links = dict(reversed(links.items()))
    assert find_groups(NAMES[::-1], reversed_links, own, decisions=decisions[::-1]) == groups


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    LINKS,
    NUMBERS,
    st.lists(
        st.tuples(
            st.sampled_from(["not_in_study", "move", "confirm", "same"]), st.permutations(NAMES)
        ),
        max_size=6,
    ),
)
def test_each_action_changes_exactly_what_it_says(links, own, actions):
    decisions, groups = [], find_groups(NAMES, links, own)
    for kind, (a, b, *_) in actions:
        source, target = (next(set(g) for g in groups if name in g) for name in (a, b))
        if source == target and kind in ("move", "same"):
            continue
        if source == {a} and kind == "not_in_study":
            continue
        others = "".join(sorted(source - {a}))
        decision, removed, added = {
            "not_in_study": (f"{a} {others}", [source], [{a}, source - {a}]),
            "move": (a + b, [source, target], [source - {a}, target | {a}]),
            "confirm": (a + others, [], []),
            "same": (a + b, [source, target], [source | target]),
        }[kind]
        decisions.append(f"{kind} {decision}")
        expected = [set(group) for group in groups if set(group) not in removed] + added
        groups = find_groups(NAMES, links, own, decisions=decisions)
        assert groups == {"".join(sorted(group)) for group in expected if group}, decisions
