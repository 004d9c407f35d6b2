"""A design file. A rule that it omits is off, apart from the washout and the lookback."""

import re
from collections import Counter
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evimart.claims.codes import Codes
from evimart.claims.criteria import Condition, Criterion
from evimart.claims.fields import Days, Identifiers, Lower, Phrases, PositiveDays, Share, Spaced
from evimart.claims.follow_up import FollowUp
from evimart.claims.outcomes import NamedOutcome, Outcome
from evimart.claims.references import resolve_references
from evimart.claims.variables import Variables
from evimart.errors import suggest_name
from evimart.io.names import normalize_name
from evimart.io.settings import ExistingPath, Settings

MAX_MONTHS = 60  # a candidate's eligible months are the bits of one integer


class Drug(Settings):
    names: Phrases = []
    rxnorm: Identifiers = []
    omop: Identifiers = []
    codes: Annotated[list[str], Spaced] = []
    concept_set: ExistingPath | None = None
    cohort: Identifiers = []


def _key_by_ingredient(drugs: Any) -> Any:
    """Accept drugs as a mapping, or as a list of ingredients."""
    if isinstance(drugs, str):
        drugs = drugs.split(",")
    if isinstance(drugs, list) and all(isinstance(name, str) for name in drugs):
        drugs = dict.fromkeys(drugs)
    if not isinstance(drugs, dict):
        return drugs
    return {name.strip().lower(): drug or {} for name, drug in drugs.items()}


Drugs = Annotated[dict[str, Drug], BeforeValidator(_key_by_ingredient)]


class Arm(Settings):
    label: str
    drugs: Drugs = {}
    concept_set: ExistingPath | None = None
    cohort: Identifiers = []

    @model_validator(mode="after")
    def _check_one_definition(self) -> Self:
        if sum(map(bool, (self.drugs, self.concept_set, self.cohort))) != 1:
            raise ValueError("give exactly one of `drugs`, `concept_set` and `cohort`")
        return self

    @property
    def exposures(self) -> dict[str, Drug]:
        """The arm's drugs. A concept set or a cohort counts as one drug, named by `label`."""
        drug = Drug.model_construct(concept_set=self.concept_set, cohort=self.cohort)
        return self.drugs or {self.label.lower(): drug}


class Eras(Settings):
    gap_days: Days = 30
    default_supply_days: PositiveDays = 30
    max_supply_days: PositiveDays = 365


class Diagnosis(Codes):
    label: str = "the condition"
    days: PositiveDays = 1

    @model_validator(mode="after")
    def _check_only_diagnoses(self) -> Self:
        if self.procedures or self.drugs or self.claims:
            raise ValueError("a diagnosis is named by icd9, icd10 or omop")
        return self


class Patients(Settings):
    diagnoses: list[Diagnosis] = []
    min_age: int = Field(default=0, ge=0, le=150)
    max_age: int | None = Field(default=None, ge=0, le=150)
    age_at: Annotated[Literal["day_0", "data_start"], Lower] = "day_0"
    pharmacy_stability: Share = 0
    nonspecific_drugs: Annotated[list[Annotated[str, Lower]], Spaced] = []
    confirming_specialties: Phrases = []
    nonconfirming_specialties: Phrases = []
    look_ahead: bool = False
    """Whether the rules on diagnoses, pharmacies and nonspecific drugs read past day 0."""

    @model_validator(mode="after")
    def _check_ages(self) -> Self:
        if self.max_age is not None and self.min_age > self.max_age:
            raise ValueError("min_age can't exceed max_age")
        return self

    @property
    def diagnosis_label(self) -> str:
        return "Diagnosed with " + ", or ".join(
            diagnosis.label + (f" on {diagnosis.days} days" if diagnosis.days > 1 else "")
            for diagnosis in self.diagnoses
        )


class Index(Settings):
    start_date: date | None = None
    end_date: date | None = None
    washout_days: Days = 365
    washout_of: Annotated[Literal["arms", "index_drug", "study_drugs"], Lower] = "arms"
    excluded_specialties: Phrases = []
    days_before: Days = 365
    days_after: Days = 0
    lookback_coverage: Annotated[Literal["both", "any"], Lower] = "both"
    coverage_gap_days: Days = 0
    unchanged_days: Days = 0
    treated_share: Share = 0
    treated_days: PositiveDays = 365

    @model_validator(mode="after")
    def _check_period(self) -> Self:
        if self.start_date and self.end_date and self.start_date > self.end_date:
            raise ValueError("start_date can't come after end_date")
        return self


class Eligibility(Settings):
    months_before: int = Field(default=12, ge=0)
    months_after: int = Field(default=12, ge=0)
    share: Share = 0
    pharmacy_months_before: int = Field(default=0, ge=0)
    pharmacy_every_months: int = Field(default=0, ge=0, le=MAX_MONTHS)

    @model_validator(mode="after")
    def _check_months(self) -> Self:
        if self.months_before + self.months_after > MAX_MONTHS:
            raise ValueError(f"months_before and months_after may add up to {MAX_MONTHS} at most")
        if self.pharmacy_months_before > self.months_before:
            raise ValueError("pharmacy_months_before can't exceed months_before")
        return self


class Design(Settings):
    name: str
    treated: Arm
    comparator: Arm
    other_drugs: Drugs = {}
    ignore_names: Phrases = []
    drug_map: ExistingPath | None = None
    code_sets: dict[str, Codes] = {}
    eras: Eras = Eras()
    patients: Patients = Patients()
    index: Index = Index()
    eligibility: Eligibility = Eligibility()
    criteria: list[Criterion] = []
    outcome: Outcome
    outcomes: list[NamedOutcome] = []
    negative_controls: list[NamedOutcome] = []
    follow_up: FollowUp = FollowUp()
    variables: Variables = Variables()

    @property
    def drugs(self) -> list[tuple[str, str, Drug]]:
        """Each study drug's arm, ingredient and spellings."""
        arms = {
            "treated": self.treated.exposures,
            "comparator": self.comparator.exposures,
            "other": self.other_drugs,
        }
        return [(arm, name, drug) for arm, drugs in arms.items() for name, drug in drugs.items()]

    @property
    def entry_criteria(self) -> dict[str, Criterion]:
        """The criteria that each candidate must meet, by the name of their attrition step."""
        criteria = {f"criterion_{index}": rule for index, rule in enumerate(self.criteria)}
        if self.patients.look_ahead or not self.patients.diagnoses:
            return criteria
        conditions = [
            Condition(label=codes.label, codes=codes, min_days=codes.days)
            for codes in self.patients.diagnoses
        ]
        label = f"{self.patients.diagnosis_label} on or before day 0"
        return {"diagnosis": Criterion(label=label, any_of=conditions), **criteria}

    @property
    def last_covariate_day(self) -> int:
        """0, or -1 where the claims of day 0 could reveal the arm or the outcome."""
        if self.variables.include_day_0 is not None:
            return 0 if self.variables.include_day_0 else -1
        has_cohort_arm = any(drug.cohort for _, _, drug in self.drugs)
        return -1 if has_cohort_arm or self.outcome.first_day == 0 else 0

    @model_validator(mode="wrap")
    @classmethod
    def _resolve_references(cls, keys: Any, validate: Any) -> Any:
        if isinstance(keys, dict):
            names = {normalize_name(name): name for name in cls.model_fields}
            keys = resolve_references(
                {
                    names.get(normalize_name(str(key)), str(key)): value
                    for key, value in keys.items()
                }
            )
        return validate(keys)

    @model_validator(mode="after")
    def _check_outcomes(self) -> Self:
        if self.outcome.kind == "cost" or self.outcome.measure == "count":
            raise ValueError(
                "outcome: it must be a first event. Put counts and costs in `outcomes`"
            )
        names = ["primary", *(o.name.lower() for o in (*self.outcomes, *self.negative_controls))]
        if duplicate := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two outcomes have the name '{duplicate}'")
        for outcome in (*self.outcomes, *self.negative_controls):
            if outcome.first_day > (outcome.horizon or self.outcome.horizon or outcome.first_day):
                raise ValueError(f"'{outcome.name}': first_day is after the primary's horizon")
        return self

    @model_validator(mode="after")
    def _check_drugs(self) -> Self:
        ingredients = [name for _, name, _ in self.drugs]
        spellings = Counter(
            spelling
            for _, name, drug in self.drugs
            for spelling in {name, *map(str.lower, drug.names)}
        )
        for spelling, count in spellings.items():
            if count > 1:
                raise ValueError(f"'{spelling}' names two study drugs; keep it under one")
            if not re.search(r"[^\W\d_]", spelling):
                raise ValueError(f"'{spelling}' is not a drug's name; put a code under `codes`")
        for name in self.patients.nonspecific_drugs:
            if name not in ingredients:
                suggestion = suggest_name(name, ingredients)
                raise ValueError(f"nonspecific_drugs: '{name}' is no study drug. {suggestion}")
        if self.treated.label.lower() == self.comparator.label.lower():
            raise ValueError("the two arms need different labels")
        return self
