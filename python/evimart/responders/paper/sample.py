"""The rows on which one of the paper's algorithms runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evimart.responders.terms import Score, Variable


@dataclass(frozen=True)
class Sample:
    """Patients with a known outcome: the training rows, or a resample of them.

    A resample holds each patient once, and `counts` says how often each was drawn. `rows` and
    `candidates` index `columns`; the other arrays go with `rows`.
    """

    columns: Sequence[np.ndarray]
    candidates: list[int]
    rows: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    counts: np.ndarray
    treatment_weights: np.ndarray
    outcome_weights: np.ndarray

    @property
    def candidate_columns(self) -> list[np.ndarray]:
        return [self.columns[j] for j in self.candidates]

    @property
    def arms(self) -> list[np.ndarray]:
        """The indices of the comparator's rows, then of the treated."""
        return [np.flatnonzero(~self.treated), np.flatnonzero(self.treated)]

    def build_score(self, selected: Sequence[int], coefficients: np.ndarray) -> Score:
        terms = tuple(Variable(self.candidates[index]) for index in selected)
        return Score(terms, tuple(coefficients.tolist()))
