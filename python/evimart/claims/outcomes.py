"""The outcomes of a design: primary, secondary and negative controls."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from evimart.claims.codes import Codes, ListedVariable
from evimart.claims.fields import Days, Lower, PositiveDays
from evimart.errors import InputError, suggest_name
from evimart.io.names import match_columns
from evimart.io.settings import Settings, check_settings

EventKind = Literal["diagnosis", "procedure", "drug", "hospitalization", "death", "regimen_change"]
DEFAULT_WASHOUT_DAYS = 30
_CODED_KINDS = ("diagnosis", "procedure", "drug")


class Event(Settings):
    """One kind of outcome event, or one component of a composite."""

    kind: Annotated[EventKind, Lower] = "diagnosis"
    codes: Codes | None = None

    @model_validator(mode="after")
    def _check_codes(self) -> Self:
        if self.kind in _CODED_KINDS and not self.codes:
            raise ValueError(f"a {self.kind} outcome needs `codes`")
        if self.codes and self.kind not in (*_CODED_KINDS, "hospitalization"):
            raise ValueError(f"a {self.kind} outcome takes no `codes`")
        return self

    @property
    def code_set(self) -> Codes | None:
        """The claims that are events. An admission's codes default to inpatient and primary."""
        if self.kind != "hospitalization":
            return self.codes
        if not self.codes:
            return Codes(claims=["hospitalizations"])
        setting, position = self.codes.setting or ["inpatient"], self.codes.position or "primary"
        return self.codes.model_copy(update={"setting": setting, "position": position})

    @property
    def benefits(self) -> set[str]:
        """The coverage under which an event can be recorded."""
        kinds = self.codes.kinds if self.codes else set()
        if self.kind in ("regimen_change", "drug"):
            kinds.add("fill")
        return {"pharmacy" if kind == "fill" else "medical" for kind in kinds} or {"medical"}


class Outcome(Event):
    kind: Annotated[Literal[EventKind, "composite", "cost"], Lower] = "diagnosis"  # type: ignore[assignment]
    any_of: list[Event] = []
    label: str
    measure: Annotated[Literal["first_event", "count"], Lower] = "first_event"
    benefit: Annotated[Literal["medical", "pharmacy"], Lower] | None = None
    first_day: Days = 1
    horizon: PositiveDays | None = None
    washout_days: Days | None = None

    @model_validator(mode="before")
    @classmethod
    def _infer_composite(cls, keys: Any) -> Any:
        is_composite = isinstance(keys, dict) and keys.get("any_of")
        return {"kind": "composite", **keys} if is_composite else keys

    @model_validator(mode="after")
    def _check_keys_of_kind(self) -> Self:
        unused_keys = {
            "regimen_change": {"first_day", "washout_days", "measure"},
            "death": {"first_day", "washout_days", "measure"},
            "cost": {"washout_days", "measure"},
        }.get(self.kind, set())
        unused_keys |= {"benefit"} if self.kind != "cost" else set()
        if keys := self.model_fields_set & unused_keys:
            raise ValueError(f"a {self.kind} outcome takes no `{min(keys)}`")
        if (self.kind == "composite") != bool(self.any_of):
            raise ValueError("a composite outcome, and no other kind, lists its events in `any_of`")
        if self.horizon and self.horizon < self.first_day:
            raise ValueError("horizon can't come before first_day")
        return self

    @property
    def events(self) -> list[Event]:
        return self.any_of or [self]

    @property
    def prior_days(self) -> int:
        """`washout_days`, or its default: a recent diagnosis is often coded again at follow-up."""
        if self.washout_days is not None:
            return self.washout_days
        return DEFAULT_WASHOUT_DAYS if self.includes("diagnosis") and self.measure != "count" else 0

    def includes(self, kind: str) -> bool:
        return any(event.kind == kind for event in self.events)

    @property
    def required_benefit(self) -> str:
        """The coverage that follow-up needs: medical, pharmacy or both."""
        if self.kind == "cost":
            return self.benefit or "both"
        benefits = set().union(*(event.benefits for event in self.events))
        return "both" if len(benefits) > 1 else benefits.pop()


class NamedOutcome(Outcome):
    name: str
    label: str = ""


def build_variable_controls(
    pattern: str, listed_variables: Mapping[str, ListedVariable]
) -> list[NamedOutcome]:
    """Build negative controls from the codes of the covariates that `pattern` names.

    Args:
        pattern: An entry of a study's `negative_controls`.
        listed_variables: The design's list covariates, by name.
    """
    if names := match_columns(pattern, list(listed_variables)):
        return [NamedOutcome(name=name, codes=listed_variables[name]) for name in names]
    match = re.fullmatch(r"(?:any|ever)_([a-z]+)_(?:(icd9|icd10|concept)_)?(\w+)", pattern.lower())
    keys = {"icd9": "icd9", "icd10": "icd10", "concept": "omop"}
    keys |= {"procedure": "procedures", "fill": "drugs"}
    if not (match and (key := keys.get(match[2] or match[1]))):
        raise InputError(
            f"negative_controls: '{pattern}' is not a covariate with codes. From claims, a "
            "negative control is an outcome after day 0: define it under the design's "
            f"`negative_controls`. {suggest_name(pattern, listed_variables)}"
        )
    codes = check_settings(Codes, {key: match[3]}, f"negative_controls: '{pattern}'")
    return [NamedOutcome(name=pattern, codes=codes)]
