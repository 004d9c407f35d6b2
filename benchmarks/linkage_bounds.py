"""What the best thresholds or questions could gain, and which links lack evidence."""

from typing import Any

import numpy as np
from scipy import sparse

from evimart.trials.linkage import evaluation
from evimart.trials.linkage.arrays import Flags, Integers
from evimart.trials.linkage.training import Predictions
from evimart.trials.linkage.training_data import TrainingData

THRESHOLDS = np.arange(1, 20) / 20
ANSWER_RATE = 0.1  # answers an article


def compute_bounds(data: TrainingData, predictions: Predictions, articles: Flags) -> dict[str, Any]:
    pairs, true = predictions.pairs, data.count_links(articles)
    topics = np.unique(pairs.topics[articles])

    def count_by_search(clusters: Integers) -> np.ndarray:
        """Count correct, true and predicted links, one row per search."""
        members = (pairs.topics == topic for topic in topics)
        return np.array([evaluation.count_links(pairs.trials[m], clusters[m]) for m in members])

    def review_search(topic: int) -> tuple[int, int, int]:
        trials, clusters = (v[pairs.topics == topic] for v in (pairs.trials, predictions.clusters))
        return evaluation.count_links(trials, _review_in_hindsight(trials, clusters))

    def count_balanced(threshold: float) -> np.ndarray:
        called = weights * (predictions.even >= threshold)
        correct, predicted = (
            np.bincount(pairs.topics[pairs.a], values)[topics]
            for values in (called * pairs.is_same, called)
        )
        return np.c_[correct, chosen[:, 1], predicted]

    weights, chosen = (
        evaluation.compute_balanced_weights(pairs, articles),
        count_by_search(predictions.clusters),
    )
    inside = predictions.probability * articles[pairs.a]
    linked = np.array(
        [
            count_by_search(evaluation.cluster_pairs(pairs, inside, threshold))
            for threshold in THRESHOLDS
        ]
    )
    balanced = np.array([count_balanced(threshold) for threshold in THRESHOLDS])
    errors = chosen @ [-2, 1, 1]
    links = pairs.is_same & articles[pairs.a]
    has_evidence = links & (
        (pairs.features["shared_authors"] > 0) | (pairs.features["acronym_found"] > 0)
    )
    is_joined = predictions.clusters[pairs.a] == predictions.clusters[pairs.b]
    reviewed = [review_search(topic) for topic in topics.tolist()]
    return {
        "best_link_f1": _compute_f1(linked).max(),
        "best_by_search": _optimize_by_search(linked),
        "best_after_review": _compute_f1(np.array(reviewed)),
        "best_balanced_f1": _compute_f1(balanced).max(),
        "best_balanced_by_search": _optimize_by_search(balanced),
        "links_without_author_or_name": true - has_evidence.sum(),
        "of_them_missed": true - has_evidence.sum() - (links & ~has_evidence & is_joined).sum(),
        "missed": true - chosen[:, 0].sum(),
        "errors": errors.sum(),
        "in_worst_search": errors.max(),
        "worst_search": data.searches[pairs.topics == topics[errors.argmax()]][0],
    }


def _review_in_hindsight(trials: Integers, clusters: Integers) -> Integers:
    """Spend each answer on the merge, or the removal of one trial, that corrects the most links."""
    trials, clusters = (np.unique(values, return_inverse=True)[1] for values in (trials, clusters))
    for _ in range(round(ANSWER_RATE * len(trials))):
        counts = sparse.coo_array((np.ones(len(trials)), (clusters, trials))).tocsr()
        sizes, cells = counts.sum(axis=1), counts.tocoo()
        shared = sparse.triu(counts @ counts.T, 1)
        merge_gains = np.r_[2 * shared.data - sizes[shared.row] * sizes[shared.col], 0]
        split_gains = cells.data * (sizes[cells.row] - cells.data)
        merge, split = merge_gains.argmax(), split_gains.argmax()
        if merge_gains[merge] > split_gains[split]:
            clusters[clusters == shared.col[merge]] = shared.row[merge]
        elif split_gains[split]:
            clusters[(clusters == cells.row[split]) & (trials == cells.col[split])] = len(sizes)
    return clusters


def _compute_f1(counts: np.ndarray) -> np.ndarray:
    correct, true, predicted = counts.sum(axis=-2).T
    return 2 * correct / (true + predicted)


def _optimize_by_search(counts: np.ndarray) -> float:
    """Compute the pooled F1 if each search had its own threshold, by Dinkelbach's iteration."""
    best = 0.0
    while True:
        indices = (counts @ [2, 0, -best]).argmax(axis=0)
        if (result := float(_compute_f1(counts[indices, np.arange(len(indices))]))) <= best:
            return best
        best = result
