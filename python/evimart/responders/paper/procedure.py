"""The paper's whole procedure, on the training rows or on a resample of them."""

import numpy as np

from evimart.responders.adjustment.population import Adjuster, Population
from evimart.responders.paper.individual import fit_individual_score
from evimart.responders.paper.msm import fit_msm_scores
from evimart.responders.paper.sample import Sample
from evimart.responders.terms import Score
from evimart.stats.links import LINKS

_METHODS = ("individual", "msm", "msm_likelihood")


def fit_paper_scores(
    adjuster: Adjuster, training: Population, resample: int = 0
) -> dict[str, Score]:
    """Fit the three scores, each rising with the effect on the outcome. Resample 0 is all rows."""
    study, patients = adjuster.study, adjuster.patients
    counts = np.ones(len(training.rows))
    if resample:
        draws = np.random.default_rng([study.seed, resample]).integers(
            len(counts), size=len(counts)
        )
        counts = np.bincount(draws, minlength=len(counts)).astype(float)
    known = np.flatnonzero((counts > 0) & (training.weights.outcome > 0))
    rows = training.rows[known]
    if len(np.unique(patients.treated[rows])) < 2:
        return dict.fromkeys(_METHODS, Score())
    candidates, weights = adjuster.screened, training.weights.treatment
    if resample:
        candidates = adjuster.screen.select_columns(np.bincount(training.rows, counts))
        weights = adjuster.refit_weights(training, counts, candidates) if candidates else weights
    sample = Sample(
        patients.columns,
        [j for j in candidates if not patients.covariates[j].is_rare],
        rows,
        patients.treated[rows],
        training.outcome[known],
        counts[known],
        weights[known],
        training.weights.outcome[known],
    )
    link = LINKS[study.measure]
    individual = fit_individual_score(sample, link, study.max_terms)
    scores = [individual, *fit_msm_scores(sample, link, study.max_terms)]
    return dict(zip(_METHODS, scores, strict=True))
