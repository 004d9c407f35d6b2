"""The arrays that the `orthogonal` and `benefit` scores are fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evimart.responders.nuisance import Nuisance
from evimart.responders.nuisance.basis import Basis

_MIN_ROWS = 20


@dataclass(frozen=True)
class ScoreData:
    """Patients in random order.

    Attributes:
        columns: Each covariate, in its own units.
        basis: The same covariates, standardised.
        treated: Each patient's arm.
        outcome: The outcome, or where it is censored or missing, a pseudo-outcome with the same
            conditional mean. It is never NaN.
        nuisance: Out-of-fold predictions.
        is_binary: Whether the outcome's mean is a probability of success.
    """

    columns: Sequence[np.ndarray]
    basis: Basis
    treated: np.ndarray
    outcome: np.ndarray
    nuisance: Nuisance
    is_binary: bool

    def __len__(self) -> int:
        return len(self.treated)

    @cached_property
    def x(self) -> np.ndarray:
        """The covariates as a matrix, with a row for each patient."""
        return np.array(self.columns, np.float32).T

    @property
    def is_fittable(self) -> bool:
        """Whether there are enough rows, and the arm, the outcome and some covariate all vary."""
        return (
            len(self) >= _MIN_ROWS
            and bool(self.basis.main_effects)
            and self.treated.min() < self.treated.max()
            and self.outcome.min() < self.outcome.max()
        )

    def take(self, rows: np.ndarray | slice) -> ScoreData:
        """Select `rows`. A slice shares memory with this instance."""
        return ScoreData(
            [column[rows] for column in self.columns],
            self.basis.take(rows),
            self.treated[rows],
            self.outcome[rows],
            self.nuisance.take(rows),
            self.is_binary,
        )
