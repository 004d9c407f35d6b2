"""A study's scores with its patients' covariates: what the tests and tables of scores read."""

from dataclasses import dataclass, field

import numpy as np

from evimart.responders.patients.prepared import Patients
from evimart.responders.portable.fitted_score import FittedScore, Method
from evimart.responders.portable.score_file import ScoreFile
from evimart.responders.scoring.frozen import compute_frozen_covariates


@dataclass(frozen=True)
class CrossFitResult:
    """A method's test by repeated cross-fitting.

    Attributes:
        p_value: That benefit on the score's scale rises with the method's predictions.
        repeats: The number of repeats.
        stability: The share of repeats that alone give the same result.
        agreement: The correlation of the published score with the predictions that were tested.
        relative_p_value: For `benefit`, the same test on the scale of its effect score.
    """

    p_value: float
    repeats: int
    stability: float
    agreement: float
    relative_p_value: float | None = None


@dataclass(frozen=True)
class StudyScores:
    """`x` has a row for each patient and a column for each of `file.covariates`."""

    file: ScoreFile
    x: np.ndarray
    cross_fits: dict[Method, CrossFitResult] = field(default_factory=dict)

    @classmethod
    def from_file(
        cls, file: ScoreFile, patients: Patients, cross_fits: dict[Method, CrossFitResult]
    ) -> StudyScores:
        if patients.is_external:
            return cls(file, compute_frozen_covariates(file, patients))
        columns = {covariate.name: covariate.values for covariate in patients.covariates}
        x = np.zeros((len(patients), len(file.covariates)), order="F")
        for index, definition in enumerate(file.covariates):
            x[:, index] = columns[definition.name]
        return cls(file, x, cross_fits)

    def predict(self, fit: FittedScore, rows: np.ndarray) -> np.ndarray:
        return fit.predict(self.x)[rows]
