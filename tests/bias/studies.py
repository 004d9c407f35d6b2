"""Writing simulated studies that use default settings."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import yaml

HORIZON = 365
TREATED_DRUG, COMPARATOR_DRUG, OUTCOME_CODE = "rosuvastatin", "pravastatin", "I21.4"


@dataclass(frozen=True)
class Truth:
    difference: float
    """In the probability of success, or in the mean: treated minus comparator."""
    is_ambiguous: bool = False
    """Whether the data can't identify it, so that a refusal or a failed gate is correct too."""
    cohort_size: int | None = None
    scale: float = 1
    """The order of magnitude of the outcome, in whose units an error is measured."""
    mediator: str | None = None
    """A covariate that no data can tell from a confounder, so that naming it is correct."""


def write_study_file(directory, **keys):
    keys = {"effect": "difference", "bootstraps": 0, "simulated": True, **keys}
    (directory / "study.yml").write_text(yaml.safe_dump(keys))


def write_table_study(directory, random, is_treated, columns, **keys):
    """Write a patient table with `columns`, of which one is `outcome`, and a noise covariate."""
    count = len(is_treated)
    table = {"id": np.arange(count), "arm": is_treated.astype(int), "noise": random.random(count)}
    pd.DataFrame(table | columns).round(4).to_csv(directory / "patients.csv", index=False)
    roles = {"id": "id", "treatment": "arm", "treated": 1, "outcome": "outcome", "success": 0}
    write_study_file(directory, table="patients.csv", covariates="*", **roles | keys)


def censor(event_days, end_days):
    """Return the columns of a time-to-event outcome."""
    days = np.ceil(np.minimum(event_days, end_days))
    return {"days": days, "outcome": (event_days <= end_days).astype(int)}


@dataclass
class Extract:
    """Claims in the plain layout. Days count from `origin`."""

    random: np.random.Generator
    count: int
    origin: str = "2017-01-01"
    rows: dict = field(default_factory=lambda: {"prescriptions": [], "diagnoses": []})

    def format_dates(self, days):
        dates = pd.Timestamp(self.origin) + pd.to_timedelta(np.ceil(days), "D")
        return dates.strftime("%Y-%m-%d")

    def _add(self, table, date_column, days, where, **columns):
        days = np.broadcast_to(days, self.count)
        frame = pd.DataFrame({"patient_id": range(self.count), date_column: days, **columns})
        frame = frame[np.broadcast_to(where, self.count)]
        self.rows[table].append(frame.assign(**{date_column: self.format_dates(days[frame.index])}))

    def add_fills(self, drugs, days, where=True, days_supply=30):
        self._add("prescriptions", "fill_date", days, where, drug=drugs, days_supply=days_supply)

    def add_index_fills(self, is_treated, days, where=True):
        self.add_fills(np.where(is_treated, TREATED_DRUG, COMPARATOR_DRUG), days, where)

    def add_diagnoses(self, codes, days, where=True):
        self._add("diagnoses", "service_date", days, where, code=codes)

    def write(
        self, directory, start_days, end_days, death_days=None, routine_code="Z00.00", **design
    ):
        """Add coverage and routine claims from `start_days` to `end_days`, and write the study."""
        start_days, end_days = (np.broadcast_to(d, self.count) for d in (start_days, end_days))
        for days in (start_days, end_days):
            self.add_diagnoses(routine_code, days)
            self.add_fills("omeprazole", days)
        patients = pd.DataFrame(
            {
                "patient_id": range(self.count),
                "birth_date": self.format_dates(-self.random.integers(18_000, 27_000, self.count)),
                "sex": self.random.choice(["F", "M"], self.count),
            }
        )
        if death_days is not None:
            patients["death_date"] = self.format_dates(death_days)
        coverage = patients[["patient_id"]].assign(
            start_date=self.format_dates(start_days), end_date=self.format_dates(end_days)
        )
        tables = {name: pd.concat(frames) for name, frames in self.rows.items()}
        (directory / "claims").mkdir()
        for name, table in {"patients": patients, "coverage": coverage, **tables}.items():
            table.to_csv(directory / "claims" / f"{name}.csv", index=False)
        outcome = {"kind": "diagnosis", "label": "No infarction", "horizon": HORIZON}
        design = {
            "name": "A simulated comparison of two statins",
            "treated": {"label": "Rosuvastatin", "drugs": [TREATED_DRUG]},
            "comparator": {"label": "Pravastatin", "drugs": [COMPARATOR_DRUG]},
            "outcome": outcome | {"codes": {"icd10": "I21"}},
            **design,
        }
        (directory / "design.yml").write_text(yaml.safe_dump(design))
        write_study_file(directory, claims="claims", design="design.yml")
