import runpy
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from evimart.trials.linkage import evaluation
from evimart.trials.linkage.clustering import cluster_by_average_linkage
from evimart.trials.linkage.pairs import Pairs

TOPICS = np.repeat([0, 1], [25, 15])
EVERY = np.ones(len(TOPICS), bool)


@pytest.fixture
def scored():
    """All pairs with their probabilities, and the same less those that are no candidates."""
    random = np.random.default_rng(1)
    trials = TOPICS * 100 + random.integers(8, size=len(TOPICS))
    a, b = np.transpose([p for p in combinations(range(40), 2) if TOPICS[p[0]] == TOPICS[p[1]]])
    is_same, kept = trials[a] == trials[b], random.random(len(a)) < 0.8
    probability = random.beta(1 + 2 * is_same, 3 - 2 * is_same) * kept
    table = pd.DataFrame({"topic": TOPICS[a], "is_same": is_same, "probability": probability})
    return table, Pairs(a[kept], b[kept], {}, TOPICS, trials, EVERY * 1), probability[kept]


def test_balanced_f1_agrees_with_scikit_learn_on_all_pairs(scored):
    table, pairs, probability = scored
    share = table.groupby("topic")["is_same"].transform("mean")
    weights = np.where(table["is_same"], 1, share / (1 - share))
    expected = f1_score(table["is_same"], table["probability"] >= 0.5, sample_weight=weights)
    actual = evaluation.compute_measures("", "", pairs, EVERY, probability, np.arange(40))
    assert actual.balanced_pair_f1 == pytest.approx(expected)


def test_cluster_measures_agree_with_the_yardstick(scored, shared):
    _, pairs, probability = scored
    clusters = evaluation.cluster_pairs(pairs, probability, 0.35)
    judge = runpy.run_path(str(shared / "yardsticks" / "linkage.py"))["judge"]
    expected = judge(pd.DataFrame({"search": TOPICS, "trial": pairs.trials, "cluster": clusters}))
    actual = evaluation.compute_measures("", "", pairs, EVERY, probability, clusters)
    assert actual.model_dump(include=set(expected)) == pytest.approx(expected)


def test_bands_count_every_pair_once(scored):
    table, pairs, probability = scored
    bands = list(evaluation.compute_calibration("", pairs, EVERY, probability, probability))
    for tenth, rows in table.groupby((table["probability"] * 10).astype(int)):
        assert bands[tenth].same_trial_pairs == rows["is_same"].sum()
        assert bands[tenth].different_trial_pairs == (~rows["is_same"]).sum()
        assert bands[tenth].mean_probability == pytest.approx(rows["probability"].mean())
    assert sum(band.share_of_balanced_different for band in bands) == pytest.approx(0.5)


@pytest.mark.parametrize("threshold", [0.3, 0.6, 0.8])
def test_leaving_out_the_pairs_that_cannot_merge_changes_no_cluster(scored, threshold):
    _, pairs, probability = scored
    whole = cluster_by_average_linkage(zip(pairs.a, pairs.b, probability, strict=True), threshold)
    assert dict(enumerate(evaluation.cluster_pairs(pairs, probability, threshold))) == whole
