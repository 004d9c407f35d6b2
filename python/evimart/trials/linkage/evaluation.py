"""How well probabilities and clusters match known trials."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from evimart.trials.linkage.arrays import Flags, Floats, Integers
from evimart.trials.linkage.clustering import cluster_by_average_linkage
from evimart.trials.linkage.model import CalibrationBin, Measures
from evimart.trials.linkage.pairs import Pairs

MIN_PROBABILITY = 0.001  # as in trials.pairs


def cluster_pairs(pairs: Pairs, probability: Floats, threshold: float) -> Integers:
    """Return each article's cluster, by the probabilities alone."""
    # No cluster spans two components of the graph of pairs that reach the threshold.
    is_strong = probability >= threshold
    ends = pairs.a[is_strong], pairs.b[is_strong]
    graph = sparse.coo_array((probability[is_strong], ends), (len(pairs.topics),) * 2)
    _, components = connected_components(graph, directed=False)
    rows = (probability >= MIN_PROBABILITY) & (components[pairs.a] == components[pairs.b])
    columns = (values[rows].tolist() for values in (pairs.a, pairs.b, probability))
    assignments = cluster_by_average_linkage(zip(*columns, strict=True), threshold)
    return np.array([assignments.get(article, article) for article in range(len(pairs.topics))])


def count_links(trials: Integers, clusters: Integers) -> tuple[int, int, int]:
    """Count the pairs in one trial and one cluster; in one trial; and in one cluster."""

    def count_pairs_within(groups: Integers) -> int:
        sizes = np.unique(groups, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    return (
        count_pairs_within(_cross_groups(trials, clusters)),
        count_pairs_within(trials),
        count_pairs_within(clusters),
    )


def _cross_groups(trials: Integers, clusters: Integers) -> Integers:
    return clusters.astype(np.int64) << 32 | trials


def count_pairs(pairs: Pairs, articles: Flags) -> tuple[Floats, Floats]:
    """Count each topic's same-trial pairs and all its pairs of `articles`, candidates or not."""
    topics, count = pairs.topics[articles], pairs.topics.max() + 1
    cells, sizes = np.unique(_cross_groups(pairs.trials[articles], topics), return_counts=True)
    same = np.bincount(cells >> 32, sizes * (sizes - 1) / 2, count).astype(float)
    members = np.bincount(topics, minlength=count)
    return same, members * (members - 1) / 2


def compute_balanced_weights(pairs: Pairs, articles: Flags) -> Floats:
    """Weight each topic's different-trial pairs to sum to its number of same-trial pairs."""
    same, pair_count = count_pairs(pairs, articles)
    mismatch = (same / np.maximum(pair_count - same, 1))[pairs.topics[pairs.a]]
    return np.where(pairs.is_same, 1, mismatch) * (articles[pairs.a] & articles[pairs.b])


def rescale_to_even_odds(pairs: Pairs, probability: Floats) -> Floats:
    """Restate whole-search probabilities for a sample in which half the pairs are links.

    A topic's share of links is taken from the probabilities themselves, not from its labels.
    """
    _, pair_count = count_pairs(pairs, np.ones(len(pairs.topics), bool))
    topics = pairs.topics[pairs.a]
    share = (np.bincount(topics, probability, len(pair_count)) / np.maximum(pair_count, 1))[topics]
    link_mass = probability * (1 - share)
    return link_mass / np.maximum(link_mass + (1 - probability) * share, 1e-300)


def compute_measures(
    model: str, searches: str, pairs: Pairs, articles: Flags, even: Floats, clusters: Integers
) -> Measures:
    """Evaluate `clusters` on `articles`. `even` holds the probabilities at even odds."""
    trials, clusters = pairs.trials[articles], clusters[articles]
    correct, true, predicted = count_links(trials, clusters)
    cells, sizes = np.unique(_cross_groups(trials, clusters), return_counts=True)
    majority_sizes = np.zeros(clusters.max() + 1)
    np.maximum.at(majority_sizes, cells >> 32, sizes)
    recall, purity = correct / true, majority_sizes.sum() / len(trials)
    predicted_weights = compute_balanced_weights(pairs, articles) * (even >= 0.5)
    return Measures(
        model=model,
        searches=searches,
        articles=len(trials),
        balanced_pair_f1=float(
            2 * predicted_weights[pairs.is_same].sum() / (predicted_weights.sum() + true)
        ),
        split=1 - recall,
        purity=purity,
        cluster_f1=2 * recall * purity / (recall + purity),
        link_precision=correct / max(predicted, 1),
        link_f1=2 * correct / (true + predicted),
    )


def compute_calibration(
    model: str, pairs: Pairs, articles: Flags, probability: Floats, even: Floats
) -> Iterable[CalibrationBin]:
    """Tabulate pairs by decile of probability. Non-candidates count in the lowest."""
    same, pair_count = (float(total.sum()) for total in count_pairs(pairs, articles))
    weights = compute_balanced_weights(pairs, articles)
    is_included = articles[pairs.a] & articles[pairs.b]

    def sum_by_decile(values: Floats, counts: Floats | Flags, total: float) -> Floats:
        deciles = np.bincount(np.minimum(values * 10, 9).astype(int), counts, 10).astype(float)
        deciles[0] += total - deciles.sum()
        return deciles

    links = sum_by_decile(probability, is_included & pairs.is_same, same)
    others = sum_by_decile(probability, is_included & ~pairs.is_same, pair_count - same)
    sums = sum_by_decile(
        probability, probability * is_included, float(probability[is_included].sum())
    )
    even_links = sum_by_decile(even, weights * pairs.is_same, same) / (2 * same)
    even_others = sum_by_decile(even, weights * ~pairs.is_same, same) / (2 * same)
    for decile, (low, high) in enumerate(pairwise(np.arange(11) / 10)):
        count = links[decile] + others[decile]
        yield CalibrationBin(
            model=model,
            low=low,
            high=high,
            same_trial_pairs=round(links[decile]),
            different_trial_pairs=round(others[decile]),
            mean_probability=sums[decile] / count if count else None,
            observed_share=links[decile] / count if count else None,
            share_of_balanced_same=even_links[decile],
            share_of_balanced_different=even_others[decile],
        )
