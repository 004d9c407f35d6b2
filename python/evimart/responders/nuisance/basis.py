"""Features of the covariates (linear terms, steps, hinges and products), computed on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

Shape = Literal["linear", "square", "above", "below", "right_hinge", "left_hinge"]

# Features are scaled by their standard deviation, but by no less than this. A rare flag then
# needs more evidence than a common one, and a few patients cannot produce a large coefficient.
MIN_SCALE = 0.2

_QUANTILES = np.r_[0, 0.005, 0.015, np.linspace(0.03, 0.97, 27), 0.985, 0.995, 1]
_MIN_ROWS = 8  # on each side of a cut-point
_CUT_SAMPLE_ROWS = 20_000  # the approximate sample size for choosing cut-points


class Factor(NamedTuple):
    """A function of one variable. A hinge is 0 on the other side of the cut."""

    column: int
    shape: Shape
    cut: float = 0.0


Feature = tuple[Factor, ...]  # the product of one or two factors


@dataclass(frozen=True)
class Scale:
    """How a variable is standardised, and where it may be cut (in its own units)."""

    low: float
    high: float
    centre: float
    spread: float
    cuts: tuple[float, ...] = ()
    coarse_cuts: tuple[float, ...] = ()
    is_flag: bool = False

    def apply(self, values: np.ndarray) -> np.ndarray:
        clipped = np.clip(values, self.low, self.high)
        return ((clipped - self.centre) / self.spread).astype(np.float32)


def fit_scale(values: np.ndarray) -> Scale:
    """Map a two-valued variable to 0/1. Winsorise and standardise any other."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return Scale(low, high, low, 1.0)
    if ((values == low) | (values == high)).all():
        cuts = (_find_roundest(low, high),)
        return Scale(low, high, low, high - low, cuts, cuts, is_flag=True)

    sample = np.sort(values[:: len(values) // _CUT_SAMPLE_ROWS + 1])
    edges = sample[np.round(_QUANTILES * (len(sample) - 1)).astype(int)]
    central_range = float(edges[-3]) - float(edges[2])
    if central_range > 0:
        low, high = (
            max(low, float(edges[2]) - central_range),
            min(high, float(edges[-3]) + central_range),
        )
    clipped = np.clip(values.astype(float), low, high)

    # Converting through str keeps a float32 0.1 at 0.1, not 0.10000000149.
    distinct = [float(str(edge)) for edge in np.unique(edges)]
    fine = np.array([_find_roundest(*interval) for interval in pairwise(distinct)])
    below = np.searchsorted(sample, fine.astype(sample.dtype), side="right")
    is_usable = (below >= _MIN_ROWS) & (below <= len(sample) - _MIN_ROWS)
    fine, shares = fine[is_usable], below[is_usable] / len(sample)
    quantiles = (0.1, 0.3, 0.5, 0.7, 0.9) if len(fine) else ()
    coarse = np.unique([fine[np.abs(shares - quantile).argmin()] for quantile in quantiles])
    return Scale(
        low, high, clipped.mean(), clipped.std(), tuple(fine.tolist()), tuple(coarse.tolist())
    )


def _find_roundest(low: float, high: float) -> float:
    """Return the number with the fewest significant digits in [`low`, `high`)."""
    if low <= 0 < high:
        return 0.0
    first = int(np.log10(max(abs(low), abs(high)))) + 1
    for power in range(first, first - 17, -1):
        for digit in (10, 5):
            multiple = round(low / float(f"{digit}e{power}"))
            for count in (multiple, multiple + 1):
                if low <= (number := float(f"{count * digit}e{power}")) < high:
                    return number
    return low


@dataclass(frozen=True)
class Basis:
    """Standardised variables, one array for each."""

    columns: Sequence[np.ndarray]
    scales: Sequence[Scale]

    @classmethod
    def from_columns(
        cls, columns: Iterable[np.ndarray], training: np.ndarray | slice = slice(None)
    ) -> Basis:
        """Standardise all rows of `columns`, with scales fitted on the rows `training`."""
        if isinstance(training, np.ndarray):
            training = np.flatnonzero(training)  # indices are faster than a mask
        standardized, scales = [], []
        for column in columns:
            scales.append(fit_scale(column[training].astype(np.float32)))
            standardized.append(scales[-1].apply(column.astype(np.float32, copy=False)))
        return cls(standardized, scales)

    def take(self, rows: np.ndarray | slice) -> Basis:
        """Select a slice, which shares memory, or the rows at some indices."""
        if isinstance(rows, slice):
            return Basis([column[rows] for column in self.columns], self.scales)
        return Basis([column.take(rows) for column in self.columns], self.scales)

    def take_for(self, features: Iterable[Feature], rows: np.ndarray) -> Basis:
        """Select `rows`, copying only the variables of `features`. The others are 0."""
        used = {factor.column for feature in features for factor in feature}
        zeros = np.zeros(len(rows), np.float32)
        columns = [c.take(rows) if j in used else zeros for j, c in enumerate(self.columns)]
        return Basis(columns, self.scales)

    def join(self, other: Basis) -> Basis:
        return Basis([*self.columns, *other.columns], [*self.scales, *other.scales])

    def get_main_factor(self, column: int) -> Factor:
        """Return the factor that is linear in the variable."""
        scale = self.scales[column]
        return Factor(column, "above", scale.cuts[0]) if scale.is_flag else Factor(column, "linear")

    @cached_property
    def main_effects(self) -> list[Feature]:
        return [
            (self.get_main_factor(j),)
            for j, scale in enumerate(self.scales)
            if scale.low < scale.high
        ]

    def is_flag_feature(self, feature: Feature) -> bool:
        """Return whether `feature` is a 0/1 variable as it is stored."""
        column, shape, _ = feature[0]
        return len(feature) == 1 and shape == "above" and self.scales[column].is_flag

    def list_steps(self, column: int, *, is_fine: bool = False) -> list[Factor]:
        """List the threshold factors of a variable. A flag has none."""
        scale = self.scales[column]
        cuts = () if scale.is_flag else scale.cuts if is_fine else scale.coarse_cuts
        return [Factor(column, "above", cut) for cut in cuts]

    def list_curves(self, column: int) -> list[Factor]:
        """List the square and the hinges of a variable with at least three cut-points."""
        scale = self.scales[column]
        if len(scale.cuts) < 3:
            return []
        hinges: tuple[Shape, ...] = ("right_hinge", "left_hinge")
        return [
            Factor(column, "square"),
            *(Factor(column, shape, cut) for cut in scale.coarse_cuts for shape in hinges),
        ]

    def evaluate(self, features: Sequence[Feature]) -> np.ndarray:
        """Return a matrix with a row for each feature and a column for each patient."""
        values = np.empty((len(features), len(self.columns[0])), dtype=np.float32)
        for row, (first, *others) in zip(values, features, strict=True):
            row[:] = self._evaluate_factor(first)
            for other in others:
                row *= self._evaluate_factor(other)
        return values

    def combine(self, features: Sequence[Feature], coefficients: np.ndarray) -> np.ndarray:
        """Return the linear combination of `features` for each patient."""
        total = np.zeros(len(self.columns[0]))
        for feature, coefficient in zip(features, coefficients.tolist(), strict=True):
            if coefficient:
                total += coefficient * self.evaluate([feature])[0]
        return total

    def _evaluate_factor(self, factor: Factor) -> np.ndarray:
        values, scale = self.columns[factor.column], self.scales[factor.column]
        if factor.shape == "linear" or (scale.is_flag and factor.shape == "above"):
            return values
        if factor.shape == "square":
            return values * values / 2
        # The margin keeps values that equal the cut below it, whatever the rounding.
        knot = float((factor.cut - scale.centre) / scale.spread) + 1e-5
        if factor.shape == "above":
            return values > knot
        if factor.shape == "below":
            return values <= knot
        return np.maximum(values - knot if factor.shape == "right_hinge" else knot - values, 0)
