"""Algorithm 2: grow a weighted model by the variable whose product with treatment matters most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from evimart.responders.paper.arm_model import ArmModel, CandidateFit
from evimart.responders.paper.bounds import BoundEstimator, Bounds, Criterion
from evimart.responders.paper.sample import Sample
from evimart.responders.terms import Score
from evimart.stats.links import IDENTITY, LOG, Link

_CRITICAL_Z = ndtri(1 - 0.05 / 2)
_TIE_TOLERANCE = 1e-6
_BATCH_CELLS = 400_000


def fit_msm_scores(
    sample: Sample, link: Link, max_terms: int, criteria: Sequence[Criterion] = ("z", "gain")
) -> list[Score]:
    """Add variables by each of `criteria`: a product term's p-value, or the gain in likelihood.

    Either way it stops when no product term has a p-value below 0.05. A candidate that has no
    finite fit is skipped. The criteria share a step whenever they have selected the same set.
    """
    if not sample.candidates:
        return [Score() for _ in criteria]
    # An outcome near 1 in size suits single precision, and changes no choice.
    outcome, unit = sample.outcome, 1.0
    if link is IDENTITY:
        unit = float(outcome.std())
        outcome = (outcome - outcome.mean()) / unit
    elif link is LOG:
        outcome = outcome / outcome.mean()
    sample = replace(sample, outcome=outcome)
    arms = [ArmModel(sample, arm, link) for arm in sample.arms]
    is_eligible = np.full(len(sample.candidates), all(arm.fit.is_finite for arm in arms))
    models = dict.fromkeys(criteria, _Model(arms, is_eligible, []))
    for size in range(max_terms):
        steps: dict[frozenset[int], _Step] = {}
        for criterion, model in models.items():
            if len(model.selected) == size and model.is_eligible.any():
                if (key := frozenset(model.selected)) not in steps:
                    steps[key] = _Step(model.arms, model.is_eligible.copy())
                models[criterion] = steps[key].extend(model, criterion)
    return [sample.build_score(m.selected, unit * m.compute_products()) for m in models.values()]


@dataclass(frozen=True)
class _Model:
    """The comparator's model and the treatment's. `selected` is in the order of selection."""

    arms: list[ArmModel]
    is_eligible: np.ndarray
    selected: list[int]

    def compute_products(self) -> np.ndarray:
        """Return the coefficient of each selected variable's product with treatment."""
        comparator, treated = (arm.get_slopes(self.selected) for arm in self.arms)
        return treated - comparator


class _Step:
    """A best-first search over upper bounds.

    Only the highest bound is tightened: from one Newton step, to several, to an exact fit.
    """

    def __init__(self, arms: list[ArmModel], is_eligible: np.ndarray) -> None:
        self._arms, self._is_eligible = arms, is_eligible
        self._upper_bounds = {"z": np.zeros(len(is_eligible)), "gain": np.zeros(len(is_eligible))}
        self._is_loose = {name: np.ones(len(is_eligible), bool) for name in self._upper_bounds}
        self._candidate_fits: dict[int, list[CandidateFit]] = {}
        with np.errstate(all="ignore"):  # an overflow invalidates the bound: fit exactly
            self._estimators = [BoundEstimator(arm) for arm in arms]
            bounds = [estimator.one_step_bounds for estimator in self._estimators]
            for criterion in "z", "gain":
                self._set_bounds(np.arange(len(is_eligible)), criterion, *bounds)

    def extend(self, model: _Model, criterion: Criterion) -> _Model:
        """Return `model` with the best candidate added, or unchanged if it is complete."""
        best = self._find_best(criterion, _CRITICAL_Z if criterion == "z" else 0)
        if best is None or not self._has_significant_candidate(best):
            return model
        fits = zip(self._arms, self._candidate_fits[best], strict=True)
        is_eligible = self._is_eligible & (np.arange(len(self._is_eligible)) != best)
        return _Model(
            [arm.add(best, fit) for arm, fit in fits], is_eligible, [*model.selected, best]
        )

    def _has_significant_candidate(self, fitted: int) -> bool:
        """Return whether any product term is significant, trying the candidate `fitted` first."""
        is_significant = self._upper_bounds["z"][fitted] > _CRITICAL_Z
        return is_significant or self._find_best("z", _CRITICAL_Z) is not None

    def _find_best(self, criterion: Criterion, floor: float) -> int | None:
        """Return the candidate with the highest exact value above `floor`; of ties, the first."""
        tied: list[int] = []
        is_unvisited, is_loose = np.ones(len(self._is_eligible), bool), self._is_loose[criterion]
        while True:
            upper_bounds = np.where(
                is_unvisited & self._is_eligible, self._upper_bounds[criterion], -np.inf
            )
            order = np.argsort(-upper_bounds, kind="stable")
            order = order[upper_bounds[order] > floor]
            if not len(order):
                return min(tied, default=None)
            top = int(order[0])
            if top in self._candidate_fits:
                tied.append(top)
                is_unvisited[top] = False
                floor = max(floor, upper_bounds[top] * (1 - _TIE_TOLERANCE))
            elif is_loose[top]:
                batch = max(_BATCH_CELLS // sum(len(arm.outcome) for arm in self._arms), 4)
                self._tighten(order[is_loose[order]][:batch], criterion)
            else:
                self._fit(top)

    def _tighten(self, candidates: np.ndarray, criterion: Criterion) -> None:
        with np.errstate(all="ignore"):
            bounds = [e.compute_tight_bounds(candidates, criterion) for e in self._estimators]
            self._set_bounds(candidates, criterion, *bounds)
        self._is_loose[criterion][candidates] = False

    def _set_bounds(
        self, candidates: np.ndarray, criterion: Criterion, comparator: Bounds, treated: Bounds
    ) -> None:
        maximum = comparator.max_gain + treated.max_gain
        if criterion == "z":
            margin = comparator.slope_margin + treated.slope_margin
            min_error = np.sqrt(comparator.min_variance + treated.min_variance)
            maximum = (abs(comparator.slope - treated.slope) + margin) / min_error
        is_valid = comparator.is_valid & treated.is_valid & ~np.isnan(maximum)
        self._upper_bounds[criterion][candidates] = np.where(is_valid, maximum, np.inf)

    def _fit(self, candidate: int) -> None:
        candidate_fits = [fit for arm in self._arms if (fit := arm.fit_candidate(candidate))]
        if len(candidate_fits) < 2 or not (variance := sum(fit.variance for fit in candidate_fits)):
            self._is_eligible[candidate] = False  # further terms cannot make it estimable
            return
        self._candidate_fits[candidate] = candidate_fits
        for is_loose in self._is_loose.values():
            is_loose[candidate] = False
        self._upper_bounds["z"][candidate] = abs(
            candidate_fits[1].slope - candidate_fits[0].slope
        ) / np.sqrt(variance)
        self._upper_bounds["gain"][candidate] = sum(fit.gain for fit in candidate_fits)
