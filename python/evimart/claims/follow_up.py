"""The follow-up strategies of a design and of a study's named analyses."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from evimart.claims.fields import Days, Lower
from evimart.io.settings import Settings


class FollowUp(Settings):
    strategy: Annotated[Literal["intention_to_treat", "on_treatment"], Lower] = "intention_to_treat"
    grace_days: Days = 30
    censor_at_switch: bool = True

    @model_validator(mode="after")
    def _check_strategy(self) -> Self:
        if self.strategy != "on_treatment" and (keys := self.model_fields_set - {"strategy"}):
            raise ValueError(f"`{min(keys)}` needs `strategy: on_treatment`")
        return self

    @property
    def name(self) -> str:
        """The value of `follow_up` in int_cohort__risk_windows."""
        if self.strategy != "on_treatment":
            return self.strategy
        return f"on_treatment_{self.grace_days}" + ("" if self.censor_at_switch else "_past_switch")

    @property
    def label(self) -> str:
        if self.strategy != "on_treatment":
            return "Intention to treat"
        switch = ", censored at a switch" if self.censor_at_switch else ""
        return f"On treatment, with {self.grace_days} days of grace{switch}"


class CohortAnalysis(Settings):
    """The keys of a named analysis that decide the cohort's tables."""

    name: str
    follow_up: FollowUp | None = None
    """Replaces the design's follow_up."""
