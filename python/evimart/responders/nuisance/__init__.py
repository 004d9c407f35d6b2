"""Cross-fitted models of treatment and outcome. Only training rows fit them."""

from dataclasses import dataclass, replace

import numpy as np

from evimart.responders.nuisance.crossfit import CrossFit


@dataclass(frozen=True)
class Nuisance:
    """Predictions for each row, and about the squared z statistic of each covariate."""

    propensity: np.ndarray
    if_treated: np.ndarray
    if_comparator: np.ndarray
    treatment_evidence: np.ndarray
    outcome_evidence: np.ndarray

    @classmethod
    def from_fits(cls, treatment: CrossFit, outcome: CrossFit) -> Nuisance:
        if_comparator, if_treated = outcome.predictions
        propensity = treatment.predictions[0]
        return cls(propensity, if_treated, if_comparator, treatment.evidence, outcome.evidence)

    def take(self, rows: np.ndarray | slice) -> Nuisance:
        return replace(
            self,
            propensity=self.propensity[rows],
            if_treated=self.if_treated[rows],
            if_comparator=self.if_comparator[rows],
        )
