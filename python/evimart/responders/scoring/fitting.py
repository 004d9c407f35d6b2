"""Fitting each method's score to the training rows."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evimart.parallel import map_parallel
from evimart.responders.fitted import FittedStudy
from evimart.responders.paper.procedure import fit_paper_scores
from evimart.responders.portable.fitted_score import FittedScore, Method
from evimart.responders.portable.score_file import ScoreFile, load_score_file
from evimart.responders.scoring.frozen import describe_origin
from evimart.responders.scoring.modification import fit_modification
from evimart.responders.scoring.residualized import fit_residualized_scores
from evimart.responders.scoring.scores import StudyScores
from evimart.responders.scoring.targeting import Benefits
from evimart.responders.study import Study
from evimart.responders.terms import PointsCard, Score
from evimart.responders.threads import choose_thread_count, limit_native_threads


@limit_native_threads()
def fit_scores(fitted: FittedStudy | None) -> StudyScores | None:
    """Fit every method, or load the frozen scores of `study.score`."""
    if not fitted:
        return None
    patients, study = fitted.patients, fitted.study
    if study.score:
        return StudyScores.from_file(load_score_file(study.score), patients, {})
    training = fitted.populations["train"]
    tasks: list[Callable[[], Any]] = [partial(fit_residualized_scores, fitted)]
    for resample in range(study.bootstraps + 1):
        tasks.append(partial(fit_paper_scores, fitted.adjuster, training, resample))
    (scores, cross_fits), *paper_fits = map_parallel(
        operator.call, tasks, choose_thread_count(len(training.rows))
    )
    scores = [
        _complete(fitted, fit) for fit in (*scores, *_collect_paper_scores(study, *paper_fits))
    ]
    used = sorted({column for fit in scores for column in fit.columns})
    file = ScoreFile(
        study=describe_origin(patients, study),
        covariates=tuple(patients.covariates[column].definition for column in used),
        scores=tuple(fit.reindex({old: new for new, old in enumerate(used)}) for fit in scores),
    )
    return StudyScores.from_file(file, patients, cross_fits)


def _collect_paper_scores(
    study: Study, scores: dict[Method, Score], *resamples: dict[Method, Score]
) -> list[FittedScore]:
    return [
        FittedScore(
            method,
            study.measure,
            score if study.direction > 0 else score.negate(),
            selection_shares=_compute_shares(score, [fits[method] for fits in resamples]),
        )
        for method, score in scores.items()
    ]


def _compute_shares(score: Score, resampled: list[Score]) -> tuple[float, ...] | None:
    if not resampled:
        return None
    return tuple(float(np.mean([term in s.terms for s in resampled])) for term in score.terms)


def _complete(fitted: FittedStudy, fit: FittedScore) -> FittedScore:
    """Add the points card, the intercept and the cut-off, all chosen on the training rows."""
    if not isinstance(fit.model, Score):
        return replace(fit, intercept=0.0, cutoff=0.0)  # treat where the predicted gain is no loss
    if fit.is_constant:
        return fit
    training, direction = fitted.populations["train"], fitted.study.direction
    x = fitted.patients.build_matrix(training.rows, fit.columns)
    values = fit.predict(x)
    trained = fit_modification(fitted.get_pseudo_outcomes("train"), values, fit.measure)
    return replace(
        fit,
        card=PointsCard.from_score(fit.model, x, keep_all=True),
        intercept=float(direction * trained.level - values.mean()) if trained else None,
        cutoff=Benefits.from_outcomes(training.doubly_robust, direction).find_best_cutoff(values),
    )
