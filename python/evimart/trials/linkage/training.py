"""Fitting both models to labelled searches, and evaluating them on held-out searches."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from evimart.errors import InputError
from evimart.trials.linkage import evaluation
from evimart.trials.linkage.arrays import Flags, Floats, Integers, select_rows
from evimart.trials.linkage.logistic import Logistic, fit_logistic
from evimart.trials.linkage.model import AGGREGATOR_THRESHOLD, ModelFile, TwoPassModel
from evimart.trials.linkage.pairs import Pairs
from evimart.trials.linkage.scoring import (
    EASY_LOGIT,
    MONOTONE_FEATURE_PRIORS,
    SECOND_PASS_PRIOR,
    SecondPassFeatures,
    fit_first_pass,
    predict_second_pass,
    subsample_negatives,
)
from evimart.trials.linkage.training_data import FOLD_COUNT, TrainingData

MIN_LINKS = 20
PENALTY = 1.0
PENALTY_FROM_PRIOR = 10.0
INITIAL_MODEL = Logistic(intercept=-12)  # where a fit from scratch starts
VARIANT_WEIGHT = 0.1
SECOND_PASS_VARIANT_WEIGHT = 0.03  # more would miscalibrate the complete records
THRESHOLDS = tuple(hundredths / 100 for hundredths in range(20, 51, 2))
F1_TOLERANCE = 0.005  # about how far link F1 moves with the folds


@dataclass(frozen=True)
class Predictions:
    pairs: Pairs
    probability: Floats
    even: Floats  # the same, restated at even odds
    clusters: Integers


def fit_default(
    data: TrainingData, articles: Flags, prior: TwoPassModel | None = None
) -> TwoPassModel:
    """Fit the default model to the searches of `articles`."""
    pairs, is_original = data.pairs, data.variants == ""
    shares = compute_search_weights(pairs, articles)
    weights = (shares * np.where(is_original, 1, VARIANT_WEIGHT))[pairs.a] * pairs.is_labelled
    is_easy = (pairs.features["likeness_better_rank"] < 1) & ~(pairs.features["shared_authors"] > 0)
    penalty = PENALTY_FROM_PRIOR if prior else PENALTY
    first = fit_first_pass(
        pairs, weights, is_easy, penalty, prior.first if prior else INITIAL_MODEL
    )

    pairs = pairs.restrict(articles)
    weights = (shares * np.where(is_original, 1, SECOND_PASS_VARIANT_WEIGHT))[pairs.a]
    logits = first.predict_logits(pairs.features)
    columns = SecondPassFeatures(pairs, logits)
    rows, row_weights = subsample_negatives(pairs, weights * pairs.is_labelled, logits < EASY_LOGIT)
    second = fit_logistic(
        select_rows(columns, rows),
        pairs.is_same[rows],
        row_weights,
        penalty,
        prior.second if prior else SECOND_PASS_PRIOR,
        frozenset(MONOTONE_FEATURE_PRIORS),
    )
    evaluated = articles & data.is_evaluated
    probability = expit(second.predict_logits(columns)) * is_original[pairs.a]
    threshold = select_threshold(pairs, probability, evaluated)
    return TwoPassModel(first=first, second=second, threshold=threshold)


def compute_search_weights(pairs: Pairs, articles: Flags) -> Floats:
    """Weight each of `articles` so that their links average 1. Any other article gets 0.

    One search's links are far from independent, so it counts by the root of their number.
    """
    links, _ = evaluation.count_pairs(pairs, articles)
    weights = (links + MIN_LINKS) ** -0.5
    return articles * (weights * links.sum() / (weights @ links))[pairs.topics]


def select_threshold(pairs: Pairs, probability: Floats, articles: Flags) -> float:
    """Select the lowest threshold whose link F1 on `articles` is near the best.

    Splitting is the worse error, and new searches split more than those that were fitted on.
    """

    def score_threshold(threshold: float) -> float:
        clusters = evaluation.cluster_pairs(pairs, probability, threshold)
        correct, true, predicted = evaluation.count_links(
            pairs.trials[articles], clusters[articles]
        )
        return 2 * correct / (true + predicted)

    scores = np.array([score_threshold(threshold) for threshold in THRESHOLDS])
    return THRESHOLDS[np.argmax(scores >= scores.max() - F1_TOLERANCE)]


def fit_aggregator(data: TrainingData, articles: Flags) -> Logistic:
    """Fit the paper's model: logistic regression on balanced pairs from within each search."""
    pairs = data.aggregator_pairs
    weights = (
        evaluation.compute_balanced_weights(pairs, articles & data.is_evaluated) * pairs.is_labelled
    )
    rows = weights > 0
    return fit_logistic(
        select_rows(pairs.features, rows),
        pairs.is_same[rows],
        weights[rows],
        penalty=1.0,
        prior=Logistic(weights=MONOTONE_FEATURE_PRIORS),
        monotone=frozenset(pairs.features),
    )


def fit_fold_models(
    data: TrainingData, prior: TwoPassModel | None = None
) -> dict[int, TwoPassModel]:
    """Fit the default model and its threshold for each fold, on the other folds' searches."""
    return {
        fold: fit_default(data, data.folds != fold, prior)
        for fold in np.unique(data.folds).tolist()
    }


def cross_validate(data: TrainingData, models: dict[int, TwoPassModel]) -> dict[str, Predictions]:
    """Score and cluster each search with models and thresholds fitted without it."""
    pairs_by_model = {"default": data.pairs, "aggregator": data.aggregator_pairs}
    probability = {name: np.zeros(len(pairs.a)) for name, pairs in pairs_by_model.items()}
    clusters = {name: np.arange(len(data.searches)) for name in pairs_by_model}
    for fold, model in models.items():
        held_out = data.folds == fold
        default_pairs, aggregator_pairs = (
            pairs.restrict(held_out) for pairs in pairs_by_model.values()
        )
        fold_probabilities = (
            predict_second_pass(
                model, default_pairs, model.first.predict_logits(default_pairs.features)
            ),
            expit(fit_aggregator(data, ~held_out).predict_logits(aggregator_pairs.features)),
        )
        thresholds = model.threshold, AGGREGATOR_THRESHOLD
        for name, values, threshold in zip(
            pairs_by_model, fold_probabilities, thresholds, strict=True
        ):
            probability[name][held_out[data.pairs.a]] = values
            clusters[name][held_out] = evaluation.cluster_pairs(default_pairs, values, threshold)[
                held_out
            ]
    even = probability | {
        "default": evaluation.rescale_to_even_odds(data.pairs, probability["default"])
    }
    return {
        name: Predictions(pairs, probability[name], even[name], clusters[name])
        for name, pairs in pairs_by_model.items()
    }


def train_models(
    data: TrainingData, fitted_on: str, prior: TwoPassModel | None = None
) -> ModelFile:
    """Fit both models to all the data, and cross-validate if there are enough searches."""
    all_articles = np.ones(len(data.searches), bool)
    if (links := data.count_links(all_articles)) < MIN_LINKS:
        raise InputError(
            f"Training needs {MIN_LINKS} pairs of articles known to report one trial, and these "
            f"files have {links}. Articles are labelled by a registry number or a `trial` column."
        )
    can_validate = all(
        data.count_links(data.folds != fold) >= MIN_LINKS for fold in range(FOLD_COUNT)
    )
    predictions = cross_validate(data, fit_fold_models(data, prior)) if can_validate else {}
    has_abstracts = data.has_abstracts
    groups = {
        "all": all_articles,
        "with abstracts": has_abstracts,
        "without abstracts": ~has_abstracts,
    }
    return ModelFile(
        fitted_on=fitted_on,
        default=fit_default(data, all_articles, prior),
        aggregator=fit_aggregator(data, all_articles),
        measures=[
            evaluation.compute_measures(
                name, group, result.pairs, rows & data.is_evaluated, result.even, result.clusters
            )
            for name, result in predictions.items()
            for group, rows in groups.items()
            if data.count_links(rows)
        ],
        bands=[
            band
            for name, result in predictions.items()
            for band in evaluation.compute_calibration(
                name, result.pairs, data.is_evaluated, result.probability, result.even
            )
        ],
    )
