"""Effects in any group of patients, with sandwich errors, from weighted or doubly robust rows."""

from dataclasses import dataclass, replace

import numpy as np

from evimart.stats.estimates import Effect
from evimart.stats.links import IDENTITY, LINKS, LOGIT, Link
from evimart.stats.options import MeasureName

MIN_OBSERVED_COUNT = 5  # patients with an observed outcome, in each arm of a group


@dataclass(frozen=True)
class PseudoOutcomes:
    """In any group, an arm's mean outcome is the sum of `total` over the sum of `mass`.

    Each has a row for the comparator and one for the treated, and a column for each patient.
    `observed` marks the arm in which a patient's outcome was observed.
    """

    mass: np.ndarray
    total: np.ndarray
    observed: np.ndarray
    outcome: np.ndarray

    @classmethod
    def from_weights(
        cls,
        treated: np.ndarray,
        outcome: np.ndarray,
        weights: np.ndarray,
        imputed: np.ndarray | None = None,
    ) -> PseudoOutcomes:
        """Build the rows of an inverse probability weighted estimator.

        Args:
            treated: Each patient's arm.
            outcome: The observed outcome, or NaN.
            weights: Each patient's weight.
            imputed: An unbiased transformation of censored data, to average in place of `outcome`.
                Patients for whom it is NaN have no mass.
        """
        arms, values = np.array([~treated, treated]), outcome if imputed is None else imputed
        mass = arms * ~np.isnan(values) * weights
        observed = arms & ~np.isnan(outcome)
        return cls(mass, mass * np.nan_to_num(values), observed, np.nan_to_num(outcome))

    def invert(self) -> PseudoOutcomes:
        """Return the rows of one minus a binary outcome."""
        return replace(self, total=self.mass - self.total, outcome=1 - self.outcome)

    def augment(self, predicted: np.ndarray, mass: np.ndarray) -> PseudoOutcomes:
        """Return doubly robust rows: each arm's predictions plus its weighted residuals.

        Args:
            predicted: Each patient's predicted outcome, with a row for each arm.
            mass: Each patient's weight in the target population.
        """
        sums = self.mass.sum(axis=1, keepdims=True)
        scale = mass.sum() / np.where(sums > 0, sums, np.inf)
        total = mass * predicted + scale * (self.total - self.mass * predicted)
        return replace(self, mass=np.array([mass, mass]), total=total)

    def calibrate(
        self, predicted: np.ndarray, mass: np.ndarray, weights: np.ndarray
    ) -> PseudoOutcomes:
        """Return rows with the same overall means, and the variance of a calibration estimator.

        Args:
            predicted: Each patient's predicted outcome, with a row for each arm.
            mass: Each patient's weight in the target population.
            weights: The weights that were fitted to balance `predicted`, with a row for each arm.
        """
        sums = self.mass.sum(axis=1, keepdims=True).clip(1e-300)
        means = self.total.sum(axis=1, keepdims=True) / sums
        imbalance = mass - weights * mass.sum() / weights.sum(axis=1, keepdims=True)
        influence = (self.total - means * self.mass) * mass.sum() / sums
        influence += imbalance * (predicted - means)
        total = influence + mass * (means - influence.sum(axis=1, keepdims=True) / mass.sum())
        return replace(self, mass=np.array([mass, mass]), total=total)

    def estimate_effect(self, measure: MeasureName, rows: np.ndarray | None = None) -> Effect:
        """Estimate the effect among the patients with the indices `rows`, by default all."""
        rows = np.arange(len(self.outcome)) if rows is None else rows
        return self.estimate_cumulative_effects(measure, rows, np.array([len(rows)]))[0]

    def estimate_cumulative_effects(
        self, measure: MeasureName, order: np.ndarray, ends: np.ndarray
    ) -> list[Effect]:
        """Estimate the effect among `order[:end]`, for each of the ascending `ends`."""
        # Centred, so that a large mean doesn't cancel the digits of the variance.
        centre = self.total.sum() / (self.mass.sum() or 1)
        mass, total, observed, outcome = (
            values.take(order, axis=-1)
            for values in (self.mass, self.total, self.observed, self.outcome)
        )
        terms = np.vstack([total - centre * mass, mass])
        flags = np.array([observed, observed & (outcome != 0), observed & (outcome != 1)])
        sums, products, counts = np.zeros(4), np.zeros((4, 4)), np.zeros((3, 2), int)
        effects = []
        for start, end in zip(np.r_[0, ends[:-1]], ends, strict=True):
            sums += terms[:, start:end].sum(axis=1)
            products += terms[:, start:end] @ terms[:, start:end].T
            counts += flags[:, :, start:end].sum(axis=2)
            effects.append(_compute_contrast(LINKS[measure], sums, products, counts, centre))
        return effects


def _compute_contrast(
    link: Link, sums: np.ndarray, products: np.ndarray, counts: np.ndarray, centre: float
) -> Effect:
    is_ratio = link is not IDENTITY
    observed_count, not_zero_count, not_one_count = counts.min(axis=1)
    if observed_count < MIN_OBSERVED_COUNT or sums[2:].min() <= 0:
        return Effect(is_ratio=is_ratio, missing_reason="An arm has too few patients.")
    shifts = sums[:2] / sums[2:]
    means = centre + shifts
    variances = link.variance(means)
    is_degenerate = (is_ratio and not not_zero_count) or (link is LOGIT and not not_one_count)
    if is_degenerate or variances.min() <= 0:
        reason = "An arm has too few events for a ratio, though a difference can be estimated."
        return Effect(np.nan, np.nan, is_ratio, means[0], means[1], reason)
    slopes = np.array([-1, 1]) / (variances * sums[2:])
    gradient = np.concatenate([slopes, -slopes * shifts])
    comparator, treated = link.apply(means)
    std_error = np.sqrt(max(gradient @ products @ gradient, 0))
    return Effect(treated - comparator, std_error, is_ratio, means[0], means[1])
