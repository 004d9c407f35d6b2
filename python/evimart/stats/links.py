"""The link behind each measure of effect, with the working model for which it is canonical."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

type Transform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Link:
    """`variance` and `skew`, the variance's slope, are functions of the mean.

    A row's log likelihood is `outcome * predictor - cumulant(predictor)`.
    """

    apply: Transform
    mean: Transform
    variance: Transform
    skew: Transform
    cumulant: Transform


IDENTITY = Link(np.asarray, np.asarray, np.ones_like, np.zeros_like, lambda eta: eta**2 / 2)
# Poisson, for binary outcomes too: a binomial model with this link often fails to converge.
LOG = Link(np.log, np.exp, np.asarray, np.ones_like, np.exp)
LOGIT = Link(
    logit,
    lambda eta: 1 / (1 + np.exp(-np.clip(eta, -80, 80))),  # several times faster than expit
    lambda mean: mean * (1 - mean),
    lambda mean: 1 - 2 * mean,
    lambda eta: np.maximum(eta, 0) + np.log(1 + np.exp(-np.abs(eta))),  # log1p has no SIMD loop
)

LINKS = {"difference": IDENTITY, "ratio": LOG, "odds_ratio": LOGIT}
