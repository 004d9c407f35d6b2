"""A design with every kind of criterion and outcome, and random patients near its boundaries."""

import random
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa
import yaml
from pyarrow import parquet

from evimart.demo.claims.sglt2.layouts import build_drug_map, convert_tables

DRUGS = ("alphazin", "betazin", "gammazin", "deltazin", "metformin")
START = date(2018, 1, 1).toordinal()
EXTRACT_END = START + 900  # coverage and deaths go on
DESIGN = """
name: Every rule
treated: {label: A, drugs: [alphazin, betazin]}
comparator: {label: B, drugs: [gammazin]}
other_drugs: [deltazin]
patients: {diagnoses: [{icd10: E11}], min_age: 40, max_age: 80}
index: {washout_days: 60, days_before: 180, start_date: 2018-01-11, end_date: 2019-11-30}
code_sets: {hypertension: {icd10: I10}}
criteria:
  - label: Hypertension
    window: [-180, 0]
    any_of:
      - {codes: {code_set: hypertension, setting: outpatient}, min_days: 2}
      - {codes: {code_set: hypertension, setting: inpatient, position: primary}, window: [-90, -1]}
  - {label: No dialysis, codes: {procedures: "9093*"}, window: [-90, 0], max_days: 0}
  - {label: Metformin, codes: {drugs: metformin}, window: [-120, -1], min_days: 1, max_days: 3}
  - {label: Creatinine, measurement: 2160-0, unit: mg/dL, window: [-90, 0], max_value: 1.5}
  - {label: Never very high, measurement: 2160-0, unit: mg/dL, min_value: 3, max_days: 0}
  - {label: Few stays, codes: {claims: hospitalizations}, window: [-180, 0], max_days: 1}
outcome: {kind: hospitalization, label: No admission, codes: {icd10: I50}, washout_days: 10}
outcomes:
  - {name: stroke, codes: {icd10: I63}}
  - {name: death, kind: death}
  - {name: stroke_or_death, any_of: [stroke, death], first_day: 10, washout_days: 0}
  - {name: emergencies, codes: {claims: visits, setting: emergency}, measure: count}
  - {name: costs, kind: cost}
negative_controls: [{name: nail, codes: {icd10: L60.0}, washout_days: 90}]
variables:
  families: all_diagnoses
  min_share: 0
  baseline_days: 90
  measurements: [{name: creatinine, measurement: 2160-0, unit: mg/dL, window: [-10, 0]}]
"""
ANALYSES = [
    {"name": "a", "follow_up": {"strategy": "on_treatment", "grace_days": 0}},
    {"name": "b", "follow_up": {"strategy": "on_treatment", "grace_days": 30}},
    {"name": "c", "follow_up": {"strategy": "on_treatment", "censor_at_switch": False}},
]


@dataclass
class Timeline:
    """Days are date ordinals, and each row starts with its day."""

    birth: int
    death: int | None = None
    prescriptions: list = field(default_factory=list)  # drug, supply, amount
    diagnoses: list = field(default_factory=list)  # code, setting, position, amount
    procedures: list = field(default_factory=list)  # code
    hospitalizations: list = field(default_factory=list)  # discharge day
    measurements: list = field(default_factory=list)  # code, value, unit
    coverage: list = field(default_factory=list)  # last day, benefit


def draw_timelines(seed, count, has_benefits):
    rng = random.Random(seed)
    return [_draw_timeline(rng, has_benefits) for _ in range(count)]


def _draw_timeline(rng, has_benefits):
    index = START + rng.choice(
        [rng.randrange(700)] * 8 + [rng.randrange(9, 12), rng.randrange(697, 700)]
    )

    def draw_day(*boundaries, low=-200, high=400):
        near = rng.choice(boundaries) + rng.choice([-1, 0, 1])
        return index + (near if rng.random() < 0.5 else rng.randrange(low, high))

    def draw_count(*counts):
        return range(rng.choice(counts))

    age_days = rng.choice([14_610, 29_585, *[20_000] * 10]) + rng.randrange(-2, 3)
    timeline = Timeline(birth=index - age_days)
    last = index + rng.choice([rng.randrange(3), *[rng.randrange(600)] * 6, 5_000])
    if rng.random() < 0.3:
        timeline.death = rng.choice([draw_day(0, 10, low=0), last + rng.choice([0, 59, 60, 61])])
    for benefit in ("medical", "pharmacy") if has_benefits else (None,):
        first = index - rng.choice([179, 180, *[400] * 10])
        cut = min(draw_day(0, low=-100), last) if rng.random() < 0.15 else last
        timeline.coverage += [(first, cut, benefit)]
        if (restart := cut + rng.choice([1, 1, 2])) <= last:
            timeline.coverage += [(restart, last, benefit)]

    day, drug = index, rng.choice(DRUGS[:3])
    for _ in draw_count(1, 2, 4, 8):
        supply = rng.choice([30, 30, 7, 90])
        timeline.prescriptions.append((day, drug, supply, 10.0))
        day += max(1, supply + rng.choice([0, 0, 1, -10, -25, 30, 31, 75]))
        drug = rng.choice(DRUGS[:2]) if drug != "gammazin" and rng.random() < 0.2 else drug
    for _ in draw_count(0, 0, 1):
        fill = draw_day(-90, -60, 0, 30, 60), rng.choice(DRUGS[:4]), rng.choice([31, 91]), 10.0
        timeline.prescriptions.append(fill)
    for _ in draw_count(1, 2, 2, 2, 3, 3, 4):
        day = draw_day(-120, -2, low=-120, high=0)
        timeline.prescriptions.append((day, "metformin", 30, 2.5))
        if rng.random() < 0.1:
            timeline.prescriptions.append((day + rng.choice([0, 2]), "metformin", -30, -2.5))

    for code, counts, boundaries, high in [
        ("E11.9", (1, 2, 3), (0,), 10),
        ("I10", (1, 3, 4, 4), (-179, -1), 0),
        ("I50.9", (0, 1), (1,), 400),
        ("I63.9", (0, 1, 2), (-30, 0, 10), 400),
        ("L60.0", (0, 1, 2), (-90, 0), 400),
    ]:
        for _ in draw_count(*counts):
            setting = rng.choice(["outpatient"] * 5 + ["emergency"])
            row = draw_day(*boundaries, high=high), code, setting, rng.choice([1, 2]), 100.0
            timeline.diagnoses.append(row)
    for _ in draw_count(0, 1, 2, 3):
        day = draw_day(-180, -90, -10, -3, 1)
        for _ in draw_count(1, 1, 2):  # a transfer, or an early readmission
            nights = rng.randrange(6)
            timeline.hospitalizations.append((day, day + nights))
            for position in (1, 2):
                code = rng.choice(["I50.9", "I10", "S72.0"])
                timeline.diagnoses.append(
                    (day + rng.randint(0, nights), code, "inpatient", position, 900.0)
                )
            day += nights + rng.randrange(3)
    timeline.procedures = [(draw_day(-90, 0), "90935") for _ in draw_count(0, 0, 0, 1)]
    for _ in draw_count(1, 2, 3, 3):
        value = rng.choice([1.0] * 12 + [1.25, 1.5, 1.5, 2.0, 3.0])
        value, unit = rng.choice([(value, "mg/dL"), (value * 10, "mg/L"), (value * 88, "µmol/L")])
        timeline.measurements.append(
            (draw_day(-90, -10, 0, low=-90, high=5), "2160-0", value, unit)
        )
    for table in ("prescriptions", "diagnoses", "procedures", "hospitalizations"):
        setattr(timeline, table, [row for row in getattr(timeline, table) if row[0] <= EXTRACT_END])
    return timeline


def write_timelines(timelines, directory, layout):
    """Write the claims, the design and a study file, and return the path of the last."""
    headers = {
        "patients": "birth_date sex death_date",
        "prescriptions": "fill_date drug days_supply amount",
        "diagnoses": "service_date code setting position amount",
        "procedures": "service_date code",
        "hospitalizations": "admission_date discharge_date",
        "measurements": "measurement_date code value unit",
        "coverage": "start_date end_date benefit",
    }
    tables = {}
    for name, header in headers.items():
        rows = [
            (number, *row)
            for number, timeline in enumerate(timelines)
            for row in getattr(timeline, name, [(timeline.birth, "F", timeline.death)])
        ]
        columns = dict(zip(["patient_id", *header.split()], zip(*rows, strict=True), strict=True))
        for column in (column for column in columns if column.endswith("_date")):
            columns[column] = [day and date.fromordinal(day) for day in columns[column]]
        tables[name] = pa.table(columns)
    (directory / "claims").mkdir()
    tables = convert_tables(tables, layout, DRUGS) | {"drug_map": build_drug_map(DRUGS)}
    for name, table in tables.items():
        parquet.write_table(table, directory / "claims" / f"{name}.parquet")
    (directory / "design.yml").write_text(DESIGN)
    study = {"claims": "claims", "layout": layout, "design": "design.yml", "analyses": ANALYSES}
    study["data_start"] = "2010-01-01"  # the day-by-day reading detects no cut
    study["skip_checks"] = ["death_dates"]  # claims are drawn past deaths, to test that boundary
    study["drug_map"] = "claims/drug_map.parquet"
    (directory / "study.yml").write_text(yaml.safe_dump(study))
    return directory / "study.yml"
