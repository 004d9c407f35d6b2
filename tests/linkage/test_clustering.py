from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from evimart.trials.linkage.clustering import cluster_by_average_linkage


def draw_links(seed, size=30):
    random = np.random.default_rng(seed)
    pairs = list(combinations(range(size), 2))
    values = random.random(len(pairs)) * (random.random(len(pairs)) < random.uniform(0.05, 0.9))
    return [(a, b, p) for (a, b), p in zip(pairs, values, strict=True)], random


def list_groups(labels, size=30):
    return {
        frozenset(b for b in range(size) if labels.get(b, b) == labels.get(a, a))
        for a in range(size)
    }


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_scipy(seed):
    links, random = draw_links(seed)
    threshold = random.uniform(0.05, 0.8)
    tree = linkage([1 - p for _, _, p in links], "average")
    expected = dict(enumerate(fcluster(tree, 1 - threshold, "distance")))
    actual = cluster_by_average_linkage([link for link in links if link[2]], threshold)
    assert list_groups(actual) == list_groups(expected)


@pytest.mark.parametrize("seed", range(6))
def test_constraints_agree_with_a_literal_version(seed):
    links, random = draw_links(seed)
    must, cannot = ([links[i][:2] for i in random.choice(len(links), n)] for n in (5, 25))
    graph = nx.empty_graph(30)
    graph.add_edges_from(must)
    expected = [frozenset(part) for part in nx.connected_components(graph)]
    while True:
        options = [
            (sum(p for a, b, p in links if is_between(a, b, x, y)) / len(x) / len(y), x, y)
            for x, y in combinations(expected, 2)
            if not any(is_between(a, b, x, y) for a, b in cannot)
        ]
        best, x, y = max(options, default=(0, None, None))
        if best < 0.3:
            break
        expected = [part for part in expected if part not in (x, y)] + [x | y]
    assert list_groups(cluster_by_average_linkage(links, 0.3, must, cannot)) == set(expected)


def is_between(a, b, x, y):
    return (a in x and b in y) or (a in y and b in x)


def test_numbers_of_one_registry_keep_clusters_apart():
    links = [("a", "b", 0.9), ("b", "c", 0.8), ("a", "c", 0.8), ("c", "d", 0.7)]
    attributes = [("a", "NCT", 1), ("c", "NCT", 2), ("d", "ISRCTN", 3)]
    assert cluster_by_average_linkage(links, 0.3, attributes=attributes) == {
        "a": "a",
        "b": "a",
        "c": "c",
        "d": "c",
    }
