"""The `benefit` and `orthogonal` scores of a study, and their cross-fitted tests."""

from functools import cache

import numpy as np

from evimart.responders.benefit.fitting import fit_benefit
from evimart.responders.fitted import FittedStudy
from evimart.responders.nuisance.basis import Basis
from evimart.responders.orthogonal import fit_orthogonal
from evimart.responders.orthogonal.cross_fitting import CrossFitter, CrossFitTest
from evimart.responders.orthogonal.data import ScoreData
from evimart.responders.orthogonal.effect_model import EffectModel
from evimart.responders.orthogonal.pseudo_outcomes import Effect
from evimart.responders.portable.fitted_score import FittedScore, Method
from evimart.responders.scoring.scores import CrossFitResult
from evimart.responders.terms import Score


def fit_residualized_scores(
    fitted: FittedStudy,
) -> tuple[list[FittedScore], dict[Method, CrossFitResult]]:
    """Return the two scores, and their tests unless the study fixes a `split`."""
    study, data = fitted.study, build_score_data(fitted)
    training = data.take(slice(int(fitted.patients.is_training.sum())))
    relative_scale = _choose_relative_scale(fitted)

    @cache
    def get_model(effect: Effect) -> EffectModel:
        return EffectModel(training, effect, study.max_terms, study.bootstraps, study.seed)

    @cache
    def get_cross_fitter(effect: Effect) -> CrossFitter:
        return CrossFitter(data, effect, study.max_terms, study.seed)

    if not training.is_fittable:
        return [
            FittedScore("benefit", "difference", Score()),
            FittedScore("orthogonal", study.measure, Score()),
        ], {}
    model = get_model(relative_scale)
    gain = fit_benefit(model, study.direction)
    shares = model.compute_selection_shares(gain.effect.score)
    benefit = FittedScore("benefit", "difference", gain, selection_shares=shares)

    score = fit_orthogonal(model := get_model(study.measure))
    score, shares = (
        score if study.direction > 0 else score.negate(),
        model.compute_selection_shares(score),
    )
    orthogonal = FittedScore("orthogonal", study.measure, score, selection_shares=shares)
    if study.split:
        return [benefit, orthogonal], {}

    def summarize(fit: FittedScore, test: CrossFitTest, p_value: float | None) -> CrossFitResult:
        values = study.direction * fit.predict(data.take(slice(len(test.predictions))).x)
        agreement = test.compute_agreement(values)
        return CrossFitResult(test.p_value, test.repeat_count, test.stability, agreement, p_value)

    absolute, relative = (
        get_cross_fitter(relative_scale).run_test(is_absolute=flag) for flag in (True, False)
    )
    on_measure = get_cross_fitter(study.measure).run_test(is_absolute=False)
    return [benefit, orthogonal], {
        "benefit": summarize(benefit, absolute, relative.p_value),
        "orthogonal": summarize(orthogonal, on_measure, None),
    }


def build_score_data(fitted: FittedStudy) -> ScoreData:
    """Return all patients, the training rows first. Their order is random, by a hash of the id."""
    patients, nuisance = fitted.patients, fitted.adjuster.nuisance
    rows = np.argsort(~patients.is_training, kind="stable")
    columns = [column[rows] for column in patients.columns]
    return ScoreData(
        columns,
        Basis.from_columns(columns, slice(patients.is_training.sum())),
        patients.treated[rows],
        impute_outcome(fitted)[rows],
        nuisance.take(rows),
        not fitted.study.is_numeric,
    )


def impute_outcome(fitted: FittedStudy) -> np.ndarray:
    """Return each patient's doubly robust pseudo-outcome, which is the outcome if all are known."""
    patients, nuisance = fitted.patients, fitted.adjuster.nuisance
    predicted = np.where(patients.treated, nuisance.if_treated, nuisance.if_comparator)
    outcome = predicted.copy()
    # Training rows take their own population's weights, so that no test row can reach a score.
    for population in filter(None, map(fitted.populations.get, ("all", "train"))):
        rows, weights = population.rows, population.weights.outcome
        outcome[rows] = (
            weights * np.nan_to_num(population.outcome) + (1 - weights) * predicted[rows]
        )
    return outcome


def _choose_relative_scale(fitted: FittedStudy) -> Effect:
    """Return the scale of the effect score. For risks, it keeps both between 0 and 1."""
    if fitted.study.is_numeric:
        return fitted.study.measure
    return "hazard_ratio" if fitted.patients.follow_up else "odds_ratio"
