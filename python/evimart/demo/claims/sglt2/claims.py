"""The claims that record each simulated patient's role, history and outcomes."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from evimart.demo.claims.rows import repeat_indexes
from evimart.demo.claims.sglt2.patients import HORIZON, SUPPLY_DAYS, Patients, Role, draw_patients

TREATED = ("Jardiance 10 mg", "DAPAGLIFLOZIN 10MG TAB", "canagliflozin")
COMPARATOR = ("Januvia 100 mg", "LINAGLIPTIN 5MG TAB", "saxagliptin")
DRUG_NAMES = (*TREATED, *COMPARATOR, "METFORMIN HCL 500MG")
CONTROL_CODES = (
    "L60.0",
    "H61.20",
    "M20.10",
    "M67.40",
    "B07.9",
    "J34.2",
    "H52.209",
    "L82.1",
    "M77.10",
    "H93.19",
)
_DATE_COLUMNS = {
    "prescriptions": "fill_date",
    "diagnoses": "service_date",
    "procedures": "service_date",
    "hospitalizations": "admission_date",
    "measurements": "measurement_date",
    "coverage": "start_date",
}


@dataclass
class _Extract:
    """Collects rows. `selection` is a mask or the indexes of patients; other values match it."""

    patients: Patients
    parts: dict[str, list[pa.Table]] = field(default_factory=dict)

    def has_role(self, *roles: Role) -> np.ndarray:
        return np.isin(self.patients["role"], roles)

    def add(self, table: str, selection: np.ndarray, day: ArrayLike, **columns: ArrayLike) -> None:
        """Add the rows within follow-up. A column named `*_date` is given in days from day 0."""
        is_mask = selection.dtype == bool
        indexes = np.arange(len(selection)) if is_mask else selection
        is_kept = (np.asarray(day) <= self.patients["end_day"][indexes]) & (
            selection if is_mask else True
        )
        values = {"patient_id": self.patients["patient_id"][indexes], _DATE_COLUMNS[table]: day}
        arrays = {}
        for name, column in (values | columns).items():
            array = np.broadcast_to(column, indexes.shape)
            if name.endswith("_date"):
                array = (self.patients["index_day"][indexes] + array).astype("datetime64[D]")
            arrays[name] = array[is_kept]
        self.parts.setdefault(table, []).append(pa.table(arrays))

    def add_fills(self, selection: np.ndarray, day: ArrayLike, drug: ArrayLike) -> None:
        amount = np.select([np.isin(drug, TREATED), np.isin(drug, COMPARATOR)], [500.0, 450.0], 8.0)
        self.add("prescriptions", selection, day, drug=drug, days_supply=SUPPLY_DAYS, amount=amount)

    def add_diagnoses(
        self,
        selection: np.ndarray,
        day: ArrayLike,
        code: str,
        setting: str = "outpatient",
        position: int = 1,
    ) -> None:
        amount = {"outpatient": 120.0, "emergency": 900.0, "inpatient": 12_000.0}[setting]
        columns: dict[str, ArrayLike] = {"code": code, "setting": setting, "position": position}
        self.add("diagnoses", selection, day, **columns, amount=amount * (position == 1))

    def add_stays(self, selection: np.ndarray, day: np.ndarray | int, *codes: str) -> None:
        self.add("hospitalizations", selection, day, discharge_date=day + 4)
        for position, code in enumerate(codes, start=1):
            self.add_diagnoses(selection, day, code, "inpatient", position)


def simulate_batch(seed: int, numbers: range) -> tuple[dict[str, pa.Table], pa.Table]:
    """Simulate the claims, as `convert_tables` takes them, and the truth of these patient ids."""
    rng = np.random.default_rng([seed, numbers.start])
    extract = _Extract(draw_patients(rng, numbers))
    for add_rows in (_add_drugs, _add_history, _add_lab_values, _add_outcomes, _add_coverage):
        add_rows(extract, rng)
    patients = extract.patients
    has_died = patients["death_day"] == patients["end_day"]
    index_date = patients["index_day"].astype("datetime64[D]")
    tables = {name: pa.concat_tables(parts) for name, parts in extract.parts.items()}
    tables["patients"] = pa.table(
        {
            "patient_id": patients["patient_id"],
            "birth_date": index_date - (365.25 * patients["age"] + 180).astype("timedelta64[D]"),
            "sex": np.where(patients["is_female"], "F", "M"),
            "death_date": pa.array(
                index_date + patients["end_day"].astype("m8[D]"), mask=~has_died
            ),
        }
    )
    days_to_event = np.minimum(np.minimum(patients["admission_day"], patients["end_day"]), HORIZON)
    truth = {name: values for name, values in patients.items() if name != "index_day"} | {
        "role": np.array([role.name.lower() for role in Role])[patients["role"]],
        "index_date": index_date,
        "days_to_event": days_to_event,
        "is_event": patients["admission_day"] == days_to_event,
    }
    return tables, pa.table(truth)


def _add_drugs(extract: _Extract, rng: np.random.Generator) -> None:
    patients = extract.patients
    product = rng.integers(0, len(TREATED), len(patients["role"]))
    own, other = (
        np.where(is_treated, np.array(TREATED)[product], np.array(COMPARATOR)[product])
        for is_treated in (patients["treated"], ~patients["treated"])
    )
    counts = np.where(extract.has_role(Role.NO_STUDY_DRUG), 0, patients["fill_count"])
    filler = repeat_indexes(counts)
    sequence = np.arange(len(filler)) - (np.cumsum(counts) - counts)[filler]
    # Early refills are carried forward, so they don't move the end of treatment.
    days = np.maximum(SUPPLY_DAYS * sequence - rng.integers(0, 6, len(filler)), 0)
    extract.add_fills(filler, days, own[filler])
    extract.add_fills(patients["switches"], patients["treatment_end_day"], other)
    extract.add_fills(extract.has_role(Role.BOTH_ARMS_AT_ONCE), 0, other)
    extract.add_fills(extract.has_role(Role.PREVALENT_USER), -200, other)


def _add_history(extract: _Extract, rng: np.random.Generator) -> None:
    patients, size = extract.patients, len(extract.patients["role"])
    is_diagnosed = ~extract.has_role(Role.DIABETES_AFTER_INDEX)
    was_admitted = is_diagnosed & (rng.random(size) < 0.03)
    extract.add_diagnoses(is_diagnosed & ~was_admitted, -rng.integers(1, 366, size), "E11.9")
    extract.add_diagnoses(~was_admitted, 0, "E11.65")
    extract.add_stays(was_admitted, -100, "E11.65")
    extract.add_diagnoses(patients["has_heart_failure"], -rng.integers(1, 366, size), "I50.22")
    # This confounder is coded only at the prescribing visit.
    extract.add_diagnoses(patients["has_coronary_disease"], 0, "I25.10", position=2)
    extract.add_diagnoses(extract.has_role(Role.TYPE_1_DIABETES), -390, "E10.9")
    is_billed = rng.random(size) < 0.5
    extract.add_diagnoses(extract.has_role(Role.DIALYSIS) & ~is_billed, -365, "Z99.2")
    extract.add("procedures", extract.has_role(Role.DIALYSIS) & is_billed, -20, code="90935")
    extract.add("procedures", rng.random(size) < 0.6, -rng.integers(0, 366, size), code="36415")
    extract.add_stays(extract.has_role(Role.RECENT_ADMISSION), -30, "J18.9")
    everyone = np.ones(size, bool)
    extract.add_diagnoses(everyone, -rng.integers(366, 401, size), "Z00.00")
    extract.add_diagnoses(everyone, patients["end_day"], "Z00.00")
    for day in range(90, HORIZON, 180):
        extract.add_diagnoses(everyone, day, "E11.9")


def _add_lab_values(extract: _Extract, rng: np.random.Generator) -> None:
    patients, size = extract.patients, len(extract.patients["role"])
    everyone, egfr = np.ones(size, bool), {"code": "33914-3", "unit": "mL/min/1.73m2"}
    extract.add("measurements", everyone, -300, value=rng.uniform(25, 100, size).round(), **egfr)
    extract.add(
        "measurements", everyone, -rng.integers(0, 200, size), value=patients["egfr"], **egfr
    )
    is_excluded = extract.has_role(Role.UNTREATED_AND_CONTROLLED)
    takes_metformin = ~is_excluded & (rng.random(size) < 0.8)
    extract.add_fills(takes_metformin, -rng.integers(1, 90, size), DRUG_NAMES[-1])
    percent = np.where(is_excluded, 6.5, rng.uniform(np.where(takes_metformin, 6, 7.2), 11))
    is_ifcc = rng.random(size) < 0.3
    extract.add(
        "measurements",
        ~takes_metformin | (rng.random(size) < 0.7),
        -rng.integers(0, 200, size),
        value=np.where(is_ifcc, (percent - 2.152) / 0.09148, percent).round(1),
        code=np.where(is_ifcc, "59261-8", "4548-4"),
        unit=np.where(is_ifcc, "mmol/mol", "%"),
    )


def _add_outcomes(extract: _Extract, rng: np.random.Generator) -> None:
    patients, size = extract.patients, len(extract.patients["role"])
    everyone, admission_day = np.ones(size, bool), patients["admission_day"]
    extract.add_stays(everyone, admission_day, "I50.23", "E11.9")
    # Neither a secondary diagnosis nor an office visit is an admission for heart failure.
    fracture_day = rng.integers(1, 4_000, size)
    has_fracture = patients["has_heart_failure"] & (abs(fracture_day - admission_day) > 6)
    extract.add_stays(has_fracture, fracture_day, "S72.001A", "I50.22")
    extract.add_diagnoses(patients["has_heart_failure"], rng.integers(1, 400, size), "I50.22")
    extract.add_diagnoses(everyone, patients["infection_day"], "B37.49")
    visitor = repeat_indexes(rng.poisson(1 + patients["has_heart_failure"]))
    extract.add_diagnoses(visitor, rng.integers(1, HORIZON + 1, len(visitor)), "R07.9", "emergency")
    for code in CONTROL_CODES:
        days = np.ceil(rng.exponential(8_000 * np.exp((60 - patients["age"]) / 60))).astype(int)
        extract.add_diagnoses(everyone, days, code)


def _add_coverage(extract: _Extract, rng: np.random.Generator) -> None:
    patients, size = extract.patients, len(extract.patients["role"])
    has_died = patients["death_day"] == patients["end_day"]
    # A payer often ends coverage some days before the death.
    end_day = np.maximum(patients["end_day"] - has_died * rng.integers(0, 30, size), 0)
    start_day = np.where(extract.has_role(Role.SHORT_LOOKBACK), -364, -rng.integers(400, 560, size))
    pharmacy_start = np.where(extract.has_role(Role.LATE_PHARMACY_BENEFIT), -100, start_day)
    for benefit, day in {"medical": start_day, "pharmacy": pharmacy_start}.items():
        extract.add("coverage", np.ones(size, bool), day, end_date=end_day, benefit=benefit)
