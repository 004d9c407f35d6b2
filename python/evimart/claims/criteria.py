"""Entry criteria, and the lab values that criteria and covariates read."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from evimart.claims.codes import Codes
from evimart.claims.fields import MAX_DAYS, Days, Lower, Number, Spaced, Window
from evimart.io.settings import Settings


class Selection(Settings):
    """The claims of a code set, or the values of a lab test in one unit."""

    codes: Codes | None = None
    measurement: Annotated[list[str], Spaced] = []
    unit: str | None = None
    conversions: dict[str, Annotated[Number, Field(gt=0)]] = {}
    """The factor that converts each further unit to `unit`."""

    @model_validator(mode="after")
    def _check_conversions(self) -> Self:
        if self.conversions and not self.unit:
            raise ValueError("`conversions` needs `unit`, the unit to convert to")
        return self


class Condition(Selection):
    """A bound on the number of days in a window that have a selected claim."""

    label: str | None = None
    window: Window = (-MAX_DAYS, 0)
    min_days: Days | None = None
    max_days: Days | None = None
    min_value: Number | None = None
    max_value: Number | None = None
    which: Annotated[Literal["latest", "any"], Lower] | None = None

    @property
    def reads_values(self) -> bool:
        return bool(self.measurement) or (self.min_value, self.max_value) != (None, None)

    @property
    def reads_latest(self) -> bool:
        """Whether only the latest value in the window counts."""
        is_counted = (self.min_days, self.max_days) != (None, None)
        return self.which == "latest" if self.which else self.reads_values and not is_counted

    @property
    def day_bounds(self) -> tuple[int, int | None]:
        return (
            int(self.max_days is None) if self.min_days is None else self.min_days
        ), self.max_days

    def check_bounds(self) -> None:
        """Raise ValueError if no patient could meet the condition, or every patient would."""
        min_days, max_days = self.day_bounds
        if not (self.codes or self.measurement):
            raise ValueError("give `codes` or `measurement`")
        if not self.reads_values and (self.unit or self.which):
            raise ValueError("`unit` and `which` need `measurement`, `min_value` or `max_value`")
        if max_days is None and min_days == 0:
            raise ValueError("min_days: 0 excludes nobody. To exclude patients, set max_days: 0")
        if max_days is not None and min_days > max_days:
            raise ValueError("min_days can't exceed max_days")
        if min_days > (1 if self.reads_latest else self.window[1] - self.window[0] + 1):
            raise ValueError("min_days exceeds the number of days that the criterion reads")
        if (
            self.min_value is not None
            and self.max_value is not None
            and self.min_value > self.max_value
        ):
            raise ValueError("min_value can't exceed max_value")


class Criterion(Condition):
    """One step of the attrition: a condition, or any one of several."""

    label: str
    any_of: list[Condition] = []

    @property
    def conditions(self) -> list[Condition]:
        """The alternatives. One without a window takes the criterion's."""
        return [
            condition
            if "window" in condition.model_fields_set
            else condition.model_copy(update={"window": self.window})
            for condition in self.any_of or [self]
        ]

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        if self.any_of and (keys := self.model_fields_set - {"label", "any_of", "window"}):
            raise ValueError(f"'{self.label}': put `{min(keys)}` inside an entry of `any_of`")
        try:
            for condition in self.conditions:
                condition.check_bounds()
        except ValueError as error:
            raise ValueError(f"'{self.label}': {error}") from None
        return self


class LabCovariate(Selection):
    """The latest value of a lab test, within `window` or else the baseline."""

    name: str
    label: str | None = None
    window: Window | None = None

    @model_validator(mode="after")
    def _check_selection(self) -> Self:
        if not (self.codes or self.measurement):
            raise ValueError(f"'{self.name}': give `measurement` or `codes`")
        if self.window and self.window[1] > 0:
            raise ValueError(f"'{self.name}': a covariate's window can't end after day 0")
        return self
