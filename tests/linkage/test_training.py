"""Labels, `evimart train`, and the choice of model."""

import numpy as np
import pyarrow as pa
import pytest

from evimart.demo.literature import write_search
from evimart.errors import InputError
from evimart.trials.linkage import masking
from evimart.trials.linkage.logistic import Logistic
from evimart.trials.linkage.model import get_threshold, load_model
from evimart.trials.linkage.pairs import Pairs
from evimart.trials.linkage.scoring import adapt_model
from evimart.trials.linkage.training import compute_search_weights, select_threshold
from evimart.trials.search import Search
from tests.support import evimart


def label_pairs(numbers, labels, is_training):
    """Label the pairs of article 0 with each other: same, different or None."""
    size = len(numbers)
    texts, lists = pa.nulls(size, "string"), pa.array([[]] * size, pa.list_(pa.string()))
    articles = pa.table(
        dict.fromkeys(masking.COLUMNS, lists)
        | dict.fromkeys(masking.TEXT_COLUMNS, texts)
        | {"article_id": list("abcdefgh"[:size]), "topic": ["one"] * size}
        | {"acronym": texts, "label": labels or texts, "registry_numbers": numbers}
    )
    masked = masking.mask_articles(articles, is_training)
    columns = (masked[name].to_numpy() for name in ("topic", "trial", "registries"))
    pairs = Pairs(np.zeros(size - 1, int), np.arange(1, size), {}, *columns)
    return [
        same if known else None
        for same, known in zip(pairs.is_same, pairs.is_labelled, strict=True)
    ]


def test_numbers_in_different_registries_say_nothing_unless_an_article_joins_them():
    one, two, also = "NCT00000001", "NCT00000002", "ISRCTN00000001"
    numbers = [[one], [one, also], [also], [two], ["DRKS00000001"], []]
    assert label_pairs(numbers, None, False) == [True, True, False, None, None]


def test_a_users_labels_count_in_training_only():
    numbers, labels = [["NCT00000001"], [], [], []], ["x", "x", "y", None]
    assert label_pairs(numbers, labels, True) == [True, False, None]
    assert label_pairs(numbers, labels, False) == [None, None, None]


def test_a_model_trained_on_registry_numbers_is_a_file_that_a_search_can_use(tmp_path):
    for seed in (1, 2):
        write_search(tmp_path / f"search{seed}", trials=45, seed=seed)
    model = tmp_path / "models" / "mine.json"
    process = evimart("train", tmp_path / "search1", tmp_path / "search2", "--out", model)
    assert process.returncode == 0, process.stderr
    trained = load_model(Search(model=model))
    assert "in 2 searches" in trained.fitted_on
    assert trained.default.first != load_model(Search()).default.first
    assert next(row for row in trained.measures if row.model == "default").link_f1 > 0.8
    assert get_threshold(Search(model=model)) == trained.default.threshold


def test_the_threshold_is_the_users_or_else_the_models():
    assert get_threshold(Search(model="aggregator")) == 0.5
    assert get_threshold(Search(model="aggregator", threshold=0.2)) == 0.2


@pytest.mark.parametrize("content", [b"", b"{}", b"\x80\x04pickle", b'{"format": 2}'])
def test_a_file_that_is_no_model_is_refused_by_name(tmp_path, content):
    (tmp_path / "odd.json").write_bytes(content)
    with pytest.raises(InputError, match=r"odd\.json is not a model"):
        load_model(Search(model=tmp_path / "odd.json"))


def test_adapting_learns_what_marks_a_trial_in_this_search_and_needs_enough_links():
    a, b = np.triu_indices(240, 1)
    trials = np.arange(240) // 3
    features = {"here": (trials[a] == trials[b]) * 1.0, "noise": (a + b) % 2 * 1.0}
    pairs = Pairs(a, b, features, np.zeros(240, int), trials, np.ones(240, int))
    shipped = Logistic(intercept=-4, weights={"here": 0.5, "noise": 0.5})
    adapted = adapt_model(shipped, pairs)
    assert adapted.weights["here"] > 2
    assert adapted.weights["noise"] < 0.5
    assert adapt_model(shipped, pairs.restrict(np.arange(240) < 9)) == shipped
    assert list(adapt_model(Logistic(weights={"noise": 0.5}), pairs).weights) == ["noise"]


def test_a_search_counts_by_the_root_of_its_links():
    topics = np.repeat([0, 1, 2], [2 * 5, 2 * 80, 2])
    pairs = Pairs(*np.empty((2, 0), int), {}, topics, np.arange(len(topics)) // 2, topics + 1)
    weights = compute_search_weights(pairs, topics < 2)
    assert weights[0] / weights[10] == pytest.approx(((80 + 20) / (5 + 20)) ** 0.5)
    assert weights[topics < 2].mean() == pytest.approx(1)
    assert weights[-1] == 0


@pytest.mark.parametrize(
    ("links", "wrong", "expected"),
    [
        ([0.9] * 400, [0.29] * 40, 0.3),
        ([0.9] * 400, [0.29] * 40 + [0.39], 0.3),  # one wrong link in 400 is noise
        ([0.9] * 7 + [0.25] * 3, [0.19] * 40, 0.2),
        ([0.1] * 10, [0.29], 0.2),
    ],
)
def test_the_threshold_is_the_lowest_that_is_about_the_best(links, wrong, expected):
    a = 2 * np.arange(len(links) + len(wrong))
    trials = np.r_[np.arange(2 * len(links)) // 2, 1000 + np.arange(2 * len(wrong))]
    pairs = Pairs(a, a + 1, {}, trials * 0, trials, trials * 0 + 1)
    assert select_threshold(pairs, np.array(links + wrong), trials >= 0) == expected
