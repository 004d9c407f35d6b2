"""The probability that a pair of articles reports one trial."""

from collections.abc import Iterator, Mapping

import duckdb
import numpy as np
import pyarrow as pa
from scipy.special import expit

from evimart.errors import InputError
from evimart.trials.linkage.arrays import Flags, Floats, select_rows
from evimart.trials.linkage.graph import compute_graph_features
from evimart.trials.linkage.logistic import Logistic, fit_logistic
from evimart.trials.linkage.model import TwoPassModel, load_model
from evimart.trials.linkage.pairs import Pairs
from evimart.trials.search import Search

# These enter the last sum only, with weights of 0 or more, so they can lower no probability.
# The labelled data has few examples, hence a prior: each multiplies the odds by about 4.
MONOTONE_FEATURE_PRIORS = {"shares_grant": 1.4, "shares_email": 1.4}
# Few labelled searches span several conditions, so this weight has a prior too.
SECOND_PASS_PRIOR = Logistic(weights=MONOTONE_FEATURE_PRIORS | {"circles_other_conditions": -4.0})
# These can't be fitted: every labelled article reports a study of people, and no title occurs twice
# in a labelled search. The odds are 50 times lower for a study of animals or cells, and fall
# with the square of the number of articles with the pair's title.
ASSUMED_OFFSETS = Logistic(weights={"either_is_laboratory": -4.0, "title_repetition": -2.0})
# A narrative review can have all the wording of the trial that it discusses, so no offset is
# enough. It reports that trial only if the cues are wrong about it.
REVIEW_CUE_ERROR_RATE = 0.1
SECOND_PASS_ONLY_FEATURES = (*MONOTONE_FEATURE_PRIORS, *ASSUMED_OFFSETS.weights, "either_is_review")
# First-pass features that the second sees again, each with its value when missing.
SECOND_PASS_FEATURE_DEFAULTS = {
    "shared_authors": 0.0,
    "any_author": 0.0,
    "author_evidence": 0.0,
    "colleagues": 0.0,
    "drug_key_cosine": 0.8,
    "same_name": 0.5,
    "acronym_found": 0.0,
    "context_abstracts": 0.0,
    "title_in_abstract": 0.0,
    "words_without_authors": 0.0,
    "same_title_name": 0.0,
    "conflict_title_names": 0.0,
    "conflict_generic_title": 0.0,
}
# These have a second weight, for pairs in which an article has no authors.
INTERACTIONS = {
    f"{name}_without_authors": name
    for name in (
        "first_pass",
        "first_chance",
        "circles_chance",
        "share_of_weaker_best",
        "context_abstracts",
    )
}
ADAPTATION_PENALTY = 40.0  # strong, as numbered articles are a biased sample of a search
MIN_ADAPTATION_LINKS = 10
EASY_LOGIT = -6.0
EASY_SAMPLING_INTERVAL = 25  # for different-trial pairs below EASY_LOGIT


def select_first_pass(search: Search, pairs: Pairs) -> Logistic:
    """Return the model's first pass, adapted to `pairs` if `search` asks for that."""
    model = load_model(search)
    if search.model == "aggregator":
        return model.aggregator
    if set(model.default.first.weights) - set(pairs.features):
        raise InputError(f"{search.model} was trained by another version. Run `evimart train`.")
    return adapt_model(model.default.first, pairs) if search.adapt else model.default.first


def read_first_pass(relation: duckdb.DuckDBPyRelation) -> Logistic:
    """Deserialize the row of `int_linkage__first_pass`."""
    [(first_pass,)] = relation.fetchall()
    return Logistic.model_validate_json(first_pass)


def score_pairs(search: Search, pairs: Pairs, first_pass: Logistic) -> pa.Table:
    logits = first_pass.predict_logits(pairs.features)
    first_probability = probability = expit(logits)
    if search.model != "aggregator":
        probability = predict_second_pass(load_model(search).default, pairs, logits)
    return pa.table(
        {
            "article_a": pairs.a,
            "article_b": pairs.b,
            "probability": probability,
            "first_probability": first_probability,
        }
    )


def predict_second_pass(model: TwoPassModel, pairs: Pairs, logits: Floats) -> Floats:
    if not len(logits):
        return logits
    second = model.second.predict_logits(SecondPassFeatures(pairs, logits))
    probability = expit(second + ASSUMED_OFFSETS.predict_logits(pairs.features))
    is_review = pairs.features["either_is_review"] > 0
    return np.where(is_review, probability * REVIEW_CUE_ERROR_RATE, probability)


class SecondPassFeatures(Mapping[str, Floats]):
    """The graph's features, and the pair's own, which are read one at a time to save memory."""

    def __init__(self, pairs: Pairs, logits: Floats) -> None:
        self._graph, self._pair = compute_graph_features(pairs, logits), pairs.features
        self._names = [
            *self._graph,
            *INTERACTIONS,
            *SECOND_PASS_FEATURE_DEFAULTS,
            *MONOTONE_FEATURE_PRIORS,
        ]

    def __getitem__(self, name: str) -> Floats:
        if name in self._graph:
            return self._graph[name]
        if name in INTERACTIONS:
            return self[INTERACTIONS[name]] * (1 - self._graph["has_authors"])
        values = self._pair[name]
        return np.where(np.isnan(values), SECOND_PASS_FEATURE_DEFAULTS.get(name, 0.0), values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def adapt_model(first: Logistic, pairs: Pairs) -> Logistic:
    """Refit the first pass, as a prior, to the pairs that registry numbers label."""
    if pairs.is_same.sum() < MIN_ADAPTATION_LINKS:
        return first
    is_easy = first.predict_logits(pairs.features) < EASY_LOGIT
    return fit_first_pass(pairs, pairs.is_labelled, is_easy, ADAPTATION_PENALTY, first)


def fit_first_pass(
    pairs: Pairs, weights: Floats | Flags, is_easy: Flags, penalty: float, prior: Logistic
) -> Logistic:
    """Fit the features that `prior` names, or all if it names none."""
    rows, weights = subsample_negatives(pairs, weights, is_easy)
    names = [
        name for name in prior.weights or pairs.features if name not in SECOND_PASS_ONLY_FEATURES
    ]
    return fit_logistic(
        select_rows({name: pairs.features[name] for name in names}, rows),
        pairs.is_same[rows],
        weights,
        penalty,
        prior,
        frozenset(name for name in names if not name.startswith("context_")),
    )


def subsample_negatives(
    pairs: Pairs, weights: Floats | Flags, is_easy: Flags
) -> tuple[Flags, Floats]:
    """Return the rows to fit and their weights, with easy negatives sampled and reweighted."""
    is_easy = is_easy & ~pairs.is_same
    is_sampled = np.random.default_rng(0).integers(EASY_SAMPLING_INTERVAL, size=len(is_easy)) == 0
    rows = (weights > 0) & (is_sampled | ~is_easy)
    return rows, (weights * np.where(is_easy, EASY_SAMPLING_INTERVAL, 1))[rows].astype(
        float, copy=False
    )
