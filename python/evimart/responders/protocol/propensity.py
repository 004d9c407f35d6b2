"""The weights of `adjustment: matched` and `adjustment: stratified`."""

import numpy as np

from evimart.responders.study import Study
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.links import LOGIT
from evimart.stats.matching import compute_matching_weights, compute_stratum_weights
from evimart.stats.ridge import fit_ridge_glm

_PRIOR_VARIANCE = 10  # of the logit: enough shrinkage to keep a separated fit finite
_DECIMALS = 9  # equal covariates must give equal scores, whatever the order of a sum


def fit_grouped_weights(
    design: DesignMatrix, treated: np.ndarray, counts: np.ndarray, study: Study
) -> tuple[np.ndarray, np.ndarray]:
    """Return the propensity, and the weights of the matched sets or of the strata.

    The propensity is fitted to these very patients: only then does matching on it remove their
    chance imbalance too.

    Args:
        design: The covariates.
        treated: Each patient's arm.
        counts: How many times each patient is in the sample, which may be 0.
        study: The settings.
    """
    penalty = np.r_[0, np.full(design.column_count - 1, design.column_count / _PRIOR_VARIANCE)]
    totals = design.sum_columns(counts * treated)
    logits = design.predict(fit_ridge_glm(design, LOGIT, counts, totals, penalty)).round(_DECIMALS)
    copies = np.repeat(np.arange(len(counts)), counts.astype(int))
    if study.adjustment == "matched":
        weights = compute_matching_weights(
            logits[copies],
            treated[copies],
            study.caliper,
            study.match_ratio,
            reuses_comparators=study.estimand == "treated",
        )
    else:
        weights = compute_stratum_weights(
            logits[copies], treated[copies], study.estimand, study.strata
        )
    return LOGIT.mean(logits.clip(-30, 30)), np.bincount(
        copies, weights, len(counts)
    ) / counts.clip(1)
