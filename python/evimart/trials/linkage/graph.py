"""The second pass's features: a pair's surroundings in the graph of first-pass probabilities.

The features' names are stored in model files.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from evimart.parallel import map_parallel
from evimart.trials.linkage.arrays import MAX_THREADS, Columns, Floats
from evimart.trials.linkage.candidates import keep_largest
from evimart.trials.linkage.pairs import Pairs

MIN_EDGE_PROBABILITY = 0.01
MIN_SIBLING_PROBABILITY = 0.1
MIN_LOGIT = -7.0
KNOT_LOGIT = -6.0  # below it the graph is uninformative, so the first pass has more weight
MAX_EDGES = 60  # for each article, so that the products below stay sparse whatever the input


def compute_graph_features(pairs: Pairs, logits: Floats) -> Columns:
    a, b, article_count = pairs.a, pairs.b, len(pairs.topics)
    probability = expit(logits)
    is_edge = probability > MIN_EDGE_PROBABILITY
    graph = sparse.csr_array(
        (probability[is_edge], (a[is_edge], b[is_edge])), shape=(article_count, article_count)
    )
    graph = _limit_degree(graph)
    # An article's egonet is itself and its likely siblings, weighted by squared probability.
    egonet = graph * graph * (graph > MIN_SIBLING_PROBABILITY) + sparse.eye_array(
        article_count, dtype=np.float32
    )
    egonet = sparse.diags_array(1 / egonet.sum(axis=1)) @ egonet

    def get_pair_values(matrix: sparse.csr_array) -> Floats:
        matrix.sort_indices()
        return matrix[a, b]

    def average_between_egonets(values: Floats) -> Floats:
        """Average `values` over the pairs that join the egonets of each pair's articles."""
        rows = (values > 0) & (logits > MIN_LOGIT)
        matrix = sparse.csr_array(
            (values[rows], (a[rows], b[rows])), shape=(article_count, article_count)
        )
        return get_pair_values(egonet @ _limit_degree(matrix) @ egonet.T)

    features = pairs.features
    edge_weights = get_pair_values(graph)
    degree = graph.sum(axis=1)
    other_degrees = np.maximum([degree[a] - edge_weights, degree[b] - edge_weights], 0)
    max_weights = graph.max(axis=1).toarray()
    end_max_weights = np.array([max_weights[a], max_weights[b]])
    averaged = (
        probability,
        logits - MIN_LOGIT,
        1 - features["same_name"],
        1 - features["drug_key_cosine"] ** 2,
        -features["conflict_conditions"],
    )
    mean_probability, mean_logit, other_names, other_drugs, other_conditions = map_parallel(
        average_between_egonets, averaged, MAX_THREADS
    )
    del averaged
    overlap, strong_paths, paths = map_parallel(
        lambda matrix: get_pair_values(matrix @ matrix.T), (egonet, graph**2, graph), MAX_THREADS
    )
    circles_chance = np.log(mean_probability + 0.005)
    return {
        "first_pass": logits,
        "first_pass_above_bend": np.maximum(logits - KNOT_LOGIT, 0),
        "first_chance": probability,
        "circles_chance": circles_chance,
        "both_chances": probability * circles_chance,
        "circles_logit": mean_logit,
        "circles_other_names": other_names,
        "circles_other_drugs": other_drugs,
        "circles_other_conditions": other_conditions,
        "circles_overlap": overlap,
        "through_a_sure_third": np.sqrt(np.minimum(strong_paths, 1)),
        "through_a_third": np.log(paths + 0.02),
        "fewer_other_links": np.log(other_degrees.min(axis=0) + 0.1),
        "more_other_links": np.log(other_degrees.max(axis=0) + 0.1),
        "weaker_best_link": end_max_weights.min(axis=0),
        "stronger_best_link": end_max_weights.max(axis=0),
        "share_of_weaker_best": np.sqrt(
            probability / (np.maximum(end_max_weights.min(axis=0), probability) + 0.02)
        ),
        "share_of_stronger_best": np.sqrt(
            probability / (np.maximum(end_max_weights.max(axis=0), probability) + 0.02)
        ),
        "has_authors": np.isfinite(features["shared_authors"]).astype(np.float32),
    }


def _limit_degree(upper: sparse.csr_array) -> sparse.csr_array:
    """Symmetrise `upper`, keeping the entries that are among the largest of row and column."""
    symmetric = keep_largest(upper + upper.T, MAX_EDGES)
    return symmetric.minimum(symmetric.T)
