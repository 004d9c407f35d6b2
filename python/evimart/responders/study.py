"""A study file. docs/study.md describes each key."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evimart.claims.extract import ExtractSettings
from evimart.errors import InputError
from evimart.io.settings import ExistingPath, check_settings, normalize_key
from evimart.responders.protocol.expressions import check_expressions, parse_expression
from evimart.responders.protocol.settings import Analysis
from evimart.stats.options import Adjustment, DeathStrategy, Estimand, MeasureName, Ties
lazy from evimart.responders.portable.score_file import load_score_file

MAX_TERMS = 50
MAX_BOOTSTRAPS = 1_000
MAX_ANALYSES = 50
MAX_SUBGROUPS = 50

_TABLE_KEYS = (
    *("id", "treatment", "treated", "comparator", "outcome", "success"),
    *("time", "time_unit", "death", "split"),
)
_REQUIRED_KEYS = ("treatment", "treated", "outcome", "success", "covariates")
_ADJUSTMENT_KEYS = {"caliper": "matched", "match_ratio": "matched", "strata": "stratified"}

_Keyword = BeforeValidator(normalize_key)
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
_Subgroups = Annotated[Names, AfterValidator(check_expressions)]


class Study(ExtractSettings):
    table: ExistingPath | None = None
    id: str | None = None
    treatment: str | None = None
    treated: str | None = None
    comparator: str | None = None
    outcome: str | None = None
    success: str | None = None
    time: str | None = None
    time_unit: Annotated[Literal["days", "weeks", "months", "years"], _Keyword] | None = None
    death: str | None = None
    death_strategy: Annotated[DeathStrategy, _Keyword] = "composite"
    horizon: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    covariates: Names = Field(default_factory=lambda: ["*"])
    exclude: Names = Field(default_factory=list)
    categorical: Names = Field(default_factory=list)
    squares: Names = Field(default_factory=list)
    allow_predictive: Names = Field(default_factory=list)
    missing_values: dict[str, Names] = Field(default_factory=dict)

    effect: Annotated[MeasureName, _Keyword] | None = None
    adjustment: Annotated[Adjustment, _Keyword] = "robust"
    estimand: Annotated[Estimand, _Keyword] = "everyone"
    caliper: float = Field(default=0.2, gt=0, allow_inf_nan=False)
    match_ratio: int = Field(default=1, ge=1, le=100)
    strata: int | None = Field(default=None, ge=2, le=1_000)
    hdps: int = Field(default=0, ge=0)
    subgroups: _Subgroups = Field(default_factory=list, max_length=MAX_SUBGROUPS)
    analyses: list[Analysis] = Field(default=[], max_length=MAX_ANALYSES)  # type: ignore[assignment]
    treatment_probability: float | None = Field(default=None, gt=0, lt=1)
    trim: float = Field(default=0, ge=0, lt=0.5)
    ties: Annotated[Ties, _Keyword] = "efron"
    max_terms: int = Field(default=10, ge=1, le=MAX_TERMS)
    test_share: float = Field(default=0.37, gt=0, lt=1)
    split: str | None = None
    bootstraps: int = Field(default=10, ge=0, le=MAX_BOOTSTRAPS)
    seed: int = Field(default=1, ge=0, lt=2**31)
    score: ExistingPath | None = None
    simulated: bool = False

    name: str | None = None
    treated_label: str | None = None
    comparator_label: str | None = None
    outcome_label: str | None = None

    @property
    def is_numeric(self) -> bool:
        return (self.success or "").casefold() in ("higher", "lower")

    @property
    def direction(self) -> Literal[-1, 1]:
        """-1 where a lower outcome is the better one."""
        return -1 if (self.success or "").casefold() == "lower" else 1

    @property
    def measure(self) -> MeasureName:
        return self.effect or ("difference" if self.is_numeric else "odds_ratio")

    @property
    def estimator(self) -> str:
        """The estimator of the main effect, and of the scores' validation."""
        return "doubly_robust" if self.adjustment == "robust" else "weighted"

    @property
    def is_grouped(self) -> bool:
        """Whether patients are compared within matched sets or strata of the propensity."""
        return self.adjustment in ("matched", "stratified")

    @property
    def learns_dropout(self) -> bool:
        """Whether missingness and censoring get cross-fitted models."""
        return self.adjustment not in ("plain", "paper")

    @property
    def subgroup_columns(self) -> list[str]:
        expressions = map(parse_expression, self.subgroups)
        return list(dict.fromkeys(name for e in expressions for name in e.columns))

    def derive_analysis(self, analysis: Analysis) -> Study:
        """Return the study with the keys that `analysis` overrides. Its `exclude` adds to ours."""
        keys, overrides = (
            self.model_dump(exclude_unset=True, exclude={"analyses"}),
            analysis.overrides,
        )
        if "adjustment" in overrides:  # these belong to the adjustment that it replaces
            adjustment = str(overrides["adjustment"]).casefold()
            stale = [key for key, owner in _ADJUSTMENT_KEYS.items() if owner != adjustment]
            if adjustment == "matched" and self.estimand == "everyone":
                stale.append("estimand")
            for key in stale:
                keys.pop(key, None)
        study = check_settings(Study, keys | overrides, f"analyses: '{analysis.name}'")
        return study.model_copy(update={"exclude": [*dict.fromkeys(self.exclude + study.exclude)]})

    @model_validator(mode="after")
    def _check_adjustment(self) -> Self:
        for key, adjustment in _ADJUSTMENT_KEYS.items():
            if key in self.model_fields_set and self.adjustment != adjustment:
                raise ValueError(f"{key}: it needs `adjustment: {adjustment}`")
        if self.adjustment == "matched" and self.estimand == "everyone":
            if "estimand" in self.model_fields_set:
                raise ValueError("estimand: matching takes overlap or treated, not everyone")
            # Still a default, so that an analysis with another adjustment doesn't inherit it.
            object.__setattr__(self, "estimand", "overlap")
        if self.is_grouped and self.treatment_probability:
            raise ValueError(
                f"adjustment: {self.adjustment} needs a propensity that varies, and "
                "`treatment_probability` fixes it. Use robust"
            )
        return self

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        given = {key for key in self.model_fields_set if getattr(self, key) is not None}
        if self.table and self.claims:
            raise ValueError("give `table` or `claims`, not both")
        if not self.table:
            if stray := [key for key in _TABLE_KEYS if key in given]:
                raise ValueError(f"`{stray[0]}` describes a patient table, so `table` is required")
            return self
        if absent := [key for key in _REQUIRED_KEYS if key not in given]:
            raise ValueError(f"a study of a patient table needs `{'`, `'.join(absent)}`")
        if self.is_numeric and self.measure == "odds_ratio":
            raise ValueError("effect: a numeric outcome has no odds ratio. Use difference or ratio")
        if self.is_numeric and self.time:
            raise ValueError("time: it needs a binary outcome, with its good value as `success`")
        if self.is_numeric and self.death:
            raise ValueError("death: it needs a binary outcome, with its good value as `success`")
        if self.death_strategy != "composite" and not self.death:
            raise ValueError("death_strategy: it needs `death`, the value of `outcome` for a death")
        if self.horizon and not self.time:
            raise ValueError("horizon: it needs `time`, the column of follow-up times")
        if self.split and "test_share" in given:
            raise ValueError("give `split` or `test_share`, not both")
        return self

    @model_validator(mode="after")
    def _check_analyses(self) -> Self:
        names = [analysis.name.casefold() for analysis in self.analyses]
        for analysis in self.analyses:
            prefix = f"analyses: '{analysis.name}'"
            if names.count(analysis.name.casefold()) > 1:
                raise ValueError(f"{prefix} names two analyses")
            if not analysis.description:
                raise ValueError(f"{prefix} overrides no key")
            if analysis.follow_up and self.table:
                raise ValueError(f"{prefix}: `follow_up` needs claims, since it reads the fills")
            try:
                self.derive_analysis(analysis)
            except InputError as error:
                raise ValueError(str(error)) from None
        return self

    @model_validator(mode="after")
    def _follow_frozen_score(self) -> Self:
        """Keep the claims variables that `score` reads, and default to its horizon."""
        if not self.score:
            return self
        file = load_score_file(self.score)
        names = [column.name for column in file.list_columns(*file.scores)]
        update: dict[str, object] = {"required_variables": names} if self.claims else {}
        if self.time and not self.horizon and self.time == file.study.time_column:
            update["horizon"] = file.study.horizon
        return self.model_copy(update=update)
