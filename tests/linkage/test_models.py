"""The dbt models, from articles to explained pairs."""

import math
from collections import Counter
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from evimart.trials.linkage.model import load_model
from evimart.trials.linkage.pairs import load_pairs
from evimart.trials.linkage.scoring import SECOND_PASS_ONLY_FEATURES, score_pairs, select_first_pass
from evimart.trials.search import Search
from tests.linkage.conftest import BASE, STYLES

THRESHOLD = load_model(Search()).default.threshold
EARLIER_MODEL = Path(__file__).with_name("earlier_model.json")
EARLIER_PROBABILITIES = [0.0136094, 0.0155343, 0.0256255, 0.999966]  # by the version that wrote it


def get_pairs(query_build, search, table="int_linkage__pair_features"):
    actual = query_build(
        f"""select split_part(a.article_id, '/', 2) as a, split_part(b.article_id, '/', 2) as b,
            pairs.* exclude (article_a, article_b)
        from {table} as pairs
        join int_linkage__articles as a on article_a = a.article
        join int_linkage__articles as b on article_b = b.article
        where a.search = ? order by a, b""",
        search,
    )
    return actual.set_index(["a", "b"]).drop(columns="pair_index", errors="ignore").astype(float)


def get_probabilities(query_build, search):
    return get_pairs(query_build, search, "int_linkage__probabilities")["probability"]


def test_only_the_two_reports_of_one_trial_are_linked(query_build):
    actual = get_probabilities(query_build, "base")
    assert len(actual) == math.comb(len(BASE), 2)
    assert actual["main", "post_hoc"] > 0.9
    assert list(actual[actual >= THRESHOLD].index) == [("main", "post_hoc")]


def test_the_reason_names_the_evidence(query_build):
    reasons = query_build(
        "select * from int_linkage__explained_pairs where article_id_a = 'id:base/main'"
    )
    reasons = reasons.set_index("article_id_b")["reason"]
    assert reasons["id:base/post_hoc"].startswith(
        "4 shared authors, acronym ZELA-HF, both n = 4744, both mention Mar 2019"
    )
    assert reasons["id:base/sequel"].endswith(
        "but no shared author, different names: ZELA-HF and ZELA-2, "
        "only one names its age group, route or design"
    )


@pytest.mark.parametrize("search", ["numbered", "placeholders"])
def test_registry_numbers_and_placeholders_change_no_feature(query_build, search):
    pd.testing.assert_frame_equal(
        get_pairs(query_build, search), get_pairs(query_build, "base"), atol=1e-5
    )


@pytest.mark.parametrize("style", STYLES)
def test_authors_match_however_they_are_written(query_build, style):
    assert get_pairs(query_build, style).loc[
        ("main", "post_hoc"), "shared_authors"
    ] == pytest.approx(4**0.5)


def test_a_missing_field_is_unknown_and_not_a_mismatch(query_build):
    features = get_pairs(query_build, "base")[["shared_authors", "same_name", "number_evidence"]]
    assert features.loc["bare", "main"].isna().all()
    assert (features.loc["main", "sequel"][:2] == 0).all()


def test_a_shared_grant_raises_its_pair_and_moves_no_other(query_build):
    before, after = (
        get_probabilities(query_build, "base"),
        get_probabilities(query_build, "granted"),
    )
    assert after.pop(("main", "walking")) > 2 * before.pop(("main", "walking"))
    np.testing.assert_allclose(after, before, rtol=1e-3)


@pytest.mark.parametrize(
    ("search", "conflicts"),
    [("same_arms", [0, 0, 0]), ("other_arm", [-1, -1, 0]), ("other_age", [0, 0, -1])],
)
def test_a_teams_titles_conflict_in_their_drugs_or_patients(query_build, search, conflicts):
    names = ["conflict_agents", "conflict_agents_both_ways", "conflict_firm_traits"]
    assert list(get_pairs(query_build, search).loc[("main", "post_hoc"), names]) == conflicts
    own, agreeing = (
        get_probabilities(query_build, name)["main", "post_hoc"] for name in (search, "same_arms")
    )
    assert (own < agreeing) == any(conflicts)


def test_a_model_file_from_before_the_title_traits_scores_as_it_did(query_build):
    articles = query_build("from int_linkage__articles")
    features = query_build(
        "select * replace (row_number() over () - 1 as pair_index) from int_linkage__pair_features "
        "where article_a in (select article from int_linkage__articles where search = 'base')"
    )
    pairs = load_pairs(*map(duckdb.connect().from_df, (articles, features)))
    search = Search(model=EARLIER_MODEL)
    actual = score_pairs(search, pairs, select_first_pass(search, pairs))
    np.testing.assert_allclose(
        np.sort(actual["probability"])[-4:], EARLIER_PROBABILITIES, rtol=1e-4
    )


def test_cosines_agree_with_a_literal_version(query_build):
    people = {
        key: {name.split(",")[0] for name in record.get("authors", [])}
        for key, record in BASE.items()
    }
    article_counts = Counter(name for names in people.values() for name in names)

    def sum_squared_idf(names):
        return sum(math.log((len(BASE) + 10) / article_counts[name]) ** 2 for name in names)

    for (a, b), root in get_pairs(query_build, "base")["surname_cosine"].dropna().items():
        cosine = (
            sum_squared_idf(people[a] & people[b])
            / (sum_squared_idf(people[a]) * sum_squared_idf(people[b])) ** 0.5
        )
        assert root**2 == pytest.approx(cosine, abs=1e-5)


def test_the_shipped_model_has_a_weight_for_every_feature(query_build):
    weights = load_model(Search()).default.first.weights
    assert set(get_pairs(query_build, "base")) == {*weights, *SECOND_PASS_ONLY_FEATURES}


def test_closest_articles_are_ranked_within_their_search(query_build):
    closest = query_build(
        "from trials.closest_articles where article_id = 'id:base/main' order by rank"
    )
    assert list(closest["rank"]) == list(range(1, len(BASE)))
    assert closest["neighbour_id"][0] == "id:base/post_hoc"
    assert closest["probability"].is_monotonic_decreasing


def test_the_gate_reads_publication_types_first_and_else_the_text(query_build):
    gate = query_build("select * from int_linkage__gate").set_index("article_id")
    probability = gate["trial_probability"]
    assert probability["id:base/main"] > 0.9 > 0.05 > probability["id:base/mice"]
    assert probability["id:indexed/bare"] == 1
    assert probability["id:indexed/walking"] < probability["id:base/walking"]
    assert list(gate["basis"][["id:base/bare", "id:indexed/bare"]]) == ["text", "publication types"]


def get_names(query_build, search):
    names = query_build(
        "select split_part(article_id, '/', 2) as key, names from int_linkage__names "
        "join int_linkage__articles using (article) where search = ?",
        search,
    )
    return {key: list(own) for key, own in names.itertuples(index=False) if len(own)}


def test_a_trials_name_links_its_reports_in_any_case_and_in_brackets(query_build):
    keys = ["main", "post_hoc", "sequel", "walking"]
    assert get_names(query_build, "name_cases") == {key: ["ZELA-HF"] for key in keys}
    probabilities = get_probabilities(query_build, "name_cases")
    assert min(probabilities[pair] for pair in combinations(keys, 2)) > THRESHOLD


def test_a_name_that_is_a_common_word_is_given_only_by_articles_that_use_it_as_one(query_build):
    assert get_names(query_build, "common_word") == {"main": ["CONTROL"], "post_hoc": ["CONTROL"]}


def test_a_diseases_abbreviation_is_no_trial_name(query_build):
    assert get_names(query_build, "abbreviation") == {"sequel": ["ZELA-2"]}


@pytest.mark.parametrize("search", ["generic_title", "narrative", "narrative_of_trial"])
def test_a_generic_title_or_a_narrative_review_makes_no_link(query_build, search):
    assert get_probabilities(query_build, search)["main", "post_hoc"] < THRESHOLD


def test_a_report_with_results_is_no_narrative_review(query_build):
    assert get_probabilities(query_build, "role_with_results")["main", "post_hoc"] > THRESHOLD


def test_a_title_that_many_unrelated_records_have_links_none(query_build):
    assert get_probabilities(query_build, "one_title").max() < THRESHOLD


def test_another_condition_lowers_the_odds_of_a_teams_reports(query_build):
    other, same = (
        get_probabilities(query_build, search)["main", "post_hoc"]
        for search in ("other_condition", "same_arms")
    )
    assert other / (1 - other) < same / (1 - same) / 10
