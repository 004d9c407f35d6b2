"""Terms that a clinician can read, and the scores made of them.

A variable is known by its column in the covariate matrix. Labels and SQL for the variables are
passed in, indexed by that column.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

type ByColumn = Sequence[str] | Mapping[int, str]

MIN_TERM_PATIENTS = 11  # a term or level that fewer patients have could identify them
_MAX_POINTS = 10


@dataclass(frozen=True, order=True)
class Condition:
    """A comparison with a cut-point, or the state of a 0/1 variable."""

    column: int
    operator: Literal[">", "<=", "yes", "no"]
    cut: float = 0.0

    @property
    def is_above(self) -> bool:
        return self.operator in (">", "yes")

    def evaluate(self, values: np.ndarray) -> np.ndarray:
        # A Python float takes the precision of the values, so a float32 0.1 is not above 0.1.
        cut = float(self.cut)
        return values > cut if self.is_above else values <= cut

    def format_label(self, labels: ByColumn) -> str:
        name = labels[self.column]
        if self.operator == "yes":
            return name
        if self.operator == "no":
            return f"not ({name})" if " " in name else f"not {name}"
        return f"{name} {self.operator} {np.format_float_positional(self.cut, trim='-')}"

    def build_sql(self, variables: ByColumn) -> str:
        return (
            f"({variables[self.column]}) {'>' if self.is_above else '<='} {format_double(self.cut)}"
        )


@dataclass(frozen=True)
class Variable:
    """A term that is a variable's own value."""

    column: int

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        return x[:, self.column].astype(float)

    def format_label(self, labels: ByColumn) -> str:
        return labels[self.column]

    def build_sql(self, variables: ByColumn) -> str:
        return f"({variables[self.column]})"

    def reindex(self, indices: Mapping[int, int]) -> Variable:
        return Variable(indices[self.column])


@dataclass(frozen=True)
class Rule:
    """A term that is 1 where all its conditions (one or two) hold, and 0 elsewhere."""

    conditions: tuple[Condition, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(condition.column for condition in self.conditions)

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        conditions = [condition.evaluate(x[:, condition.column]) for condition in self.conditions]
        return np.all(conditions, axis=0).astype(float)

    def format_label(self, labels: ByColumn) -> str:
        return " and ".join(condition.format_label(labels) for condition in self.conditions)

    def build_sql(self, variables: ByColumn) -> str:
        conditions = " and ".join(condition.build_sql(variables) for condition in self.conditions)
        return f"cast({conditions} as integer)"

    def reindex(self, indices: Mapping[int, int]) -> Rule:
        return Rule(tuple(replace(c, column=indices[c.column]) for c in self.conditions))


type Term = Variable | Rule


@dataclass(frozen=True)
class Score:
    """A sum of terms with coefficients in the variables' own units. With no terms it is 0."""

    terms: tuple[Term, ...] = ()
    coefficients: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if len(self.coefficients) != len(self.terms) or not np.isfinite(self.coefficients).all():
            raise ValueError("each of `terms` must have one finite coefficient")

    @property
    def columns(self) -> set[int]:
        return {column for term in self.terms for column in term.columns}

    def predict(self, x: np.ndarray) -> np.ndarray:
        total = np.zeros(len(x))
        for term, coefficient in zip(self.terms, self.coefficients, strict=True):
            total += coefficient * term.evaluate(x)
        return total

    def reindex(self, indices: Mapping[int, int]) -> Score:
        """Return the same score on a matrix where column j has moved to `indices[j]`."""
        return replace(self, terms=tuple(term.reindex(indices) for term in self.terms))

    def negate(self) -> Score:
        return Score(self.terms, tuple(-coefficient for coefficient in self.coefficients))

    def build_sql(self, variables: ByColumn) -> str:
        """Return an expression equal to `predict`, given numeric SQL for each variable."""
        products = [
            f"{format_double(coefficient)} * {term.build_sql(variables)}"
            for term, coefficient in zip(self.terms, self.coefficients, strict=True)
        ]
        return "\n+ ".join(products) or format_double(0)


@dataclass(frozen=True)
class PointsCard:
    """A score in whole points: a term earns `points` for every `steps` units of its value."""

    terms: tuple[Term, ...] = ()
    points: tuple[int, ...] = ()
    steps: tuple[float, ...] = ()

    @classmethod
    def from_score(cls, score: Score, x: np.ndarray, *, keep_all: bool = False) -> PointsCard:
        """Round `score` so that its heaviest term has 10 points.

        Args:
            score: The score to round.
            x: Covariates, whose spread determines each term's step.
            keep_all: Whether a term that rounds to 0 gets 1 point. Otherwise it is dropped.
        """
        steps = np.array([_choose_step(term.evaluate(x)) for term in score.terms])
        sizes = steps * score.coefficients
        points = np.round(np.abs(sizes) / (np.abs(sizes).max(initial=0) or 1) * _MAX_POINTS)
        points = np.sign(sizes) * np.maximum(points, keep_all)
        is_kept = (points != 0) | keep_all
        return cls(
            tuple(compress(score.terms, is_kept)),
            tuple(points[is_kept].astype(int).tolist()),
            tuple(steps[is_kept].tolist()),
        )

    @property
    def score(self) -> Score:
        """The score whose value is the total of points."""
        return Score(self.terms, tuple(np.divide(self.points, self.steps).tolist()))

    def reindex(self, indices: Mapping[int, int]) -> PointsCard:
        return replace(self, terms=self.score.reindex(indices).terms)


def _choose_step(values: np.ndarray) -> float:
    """Return a round number (1, 2 or 5 times a power of ten) near two standard deviations.

    That is the step of an even 0/1 flag, so flags and measures get comparable points.
    """
    spread = 2 * values.std()
    if spread == 0:
        return 1.0
    power = int(np.floor(np.log10(spread)))
    step = max(size for size in (float(f"{m}e{power}") for m in (1, 2, 5)) if size <= spread * 1.01)
    return max(step, 1.0) if np.array_equal(values, np.round(values)) else step


def format_double(number: float) -> str:
    """Format with an exponent, without which SQL reads a decimal that can overflow."""
    return np.format_float_scientific(float(number), trim="-")
