"""Random patients whose days fall on and beside every boundary of the cohort's rules."""

import random
from datetime import date

import pyarrow as pa
from pyarrow import parquet

from tests.claims.day_by_day import NEUROLOGY, STUDY_DRUGS, Fill, Timeline

DRUGS = sorted(STUDY_DRUGS)
SPECIALTIES = [*sorted(NEUROLOGY), "Pain Management", "General Surgery", "Internal Medicine"]
START = date(2014, 1, 1).toordinal()


def draw_timelines(seed, count):
    rng = random.Random(seed)
    return [_draw_timeline(rng) for _ in range(count)]


def _draw_near(rng, *days):
    return rng.choice(days) + rng.choice([-1, 0, 0, 1])


def _draw_timeline(rng):
    index = START + rng.randrange(900)
    first = index - (_draw_near(rng, 365) if rng.random() < 0.2 else rng.randrange(366, 800))
    last = index + (_draw_near(rng, 365) if rng.random() < 0.2 else rng.randrange(366, 900))
    is_young = rng.random() < 0.08
    timeline = Timeline(
        birth=first - (_draw_near(rng, 6209) if is_young else rng.randrange(6300, 30000))
    )
    timeline.spans = _draw_spans(rng, first, last, index)

    # Something else every month or so, from the first day to the last, with lapses.
    day, lapse = first, rng.choice([0, 0, 0.05, 0.15])
    while day < last:
        timeline.fills.append(Fill(day, "aspirin", 30, "Family Practice", "open"))
        day += rng.randrange(55, 125) if rng.random() < lapse else rng.randrange(24, 34)
    timeline.fills.append(Fill(last, "aspirin", 30, "Family Practice", "open"))

    is_unstable = rng.random() < 0.05
    starts = [index] + [
        index
        + rng.choice([_draw_near(rng, -395, -365, -60, -30, 0, 30, 365), rng.randrange(-700, 600)])
        for _ in range(rng.choice([0, 1, 1, 2, 2, 3, 4]))
    ]
    pause_day = index + rng.randrange(300) if rng.random() < 0.25 else None
    for start in starts:
        course = _draw_course(rng, start, pause_day, is_unstable)
        timeline.fills += [fill for fill in course if first <= fill.day <= last]

    codes = rng.choice(
        [["345.90"], ["34510"], ["G40.909"], ["G40A09"]] * 2
        + [["780.39"], ["780.39", "78039"], ["R56.9", "780.39"], ["R569", "R56.9"], ["780.31"]]
    )
    day = rng.randrange(first, last)
    timeline.diagnoses = [(day + rng.randrange(2), code) for code in codes]
    timeline.diagnoses += [(rng.randrange(first, last), "401.9") for _ in range(rng.randrange(8))]
    return timeline


def _draw_spans(rng, first, last, index):
    """Spans that meet, overlap, nest or leave a gap, for all benefits or for some."""
    spans = []
    for benefit in rng.choice([[None], [None], ["pharmacy", "medical"], ["pharmacy", "hospital"]]):
        start = first
        for cut in sorted(index + rng.randrange(-360, 300) for _ in range(rng.randrange(3))):
            if cut >= start:
                spans.append((start, cut, benefit))
                start = max(first, cut + rng.choice([1, 1, 2, -200, rng.randrange(130)]))
        spans.append((min(start, last), last, benefit))
    return spans + [span for span in spans if rng.random() < 0.1]


def _draw_course(rng, day, pause_day, is_unstable):
    """Fills of one drug: early, late, doubled, reversed, rebilled, and paused with all others."""
    drug = rng.choice(DRUGS)
    specialty = rng.choice(SPECIALTIES) if rng.random() < 0.4 else "Family Practice"
    end = day + rng.choice([1, _draw_near(rng, 30, 183, 365), rng.randrange(900), 900, 900])
    irregularity, fills = rng.choice([0, 0.05, 0.3]), []
    while day < end:
        supply = rng.choice([30, 30, 30, 30, 90, 7, 1, 31, 2])
        pharmacy = f"only in {date.fromordinal(day).year}" if is_unstable else "open"
        fill = Fill(day, drug, supply, specialty, pharmacy)
        fills += [fill] * (1 + (rng.random() < 0.04))
        if rng.random() < irregularity / 5:
            fills.append(fill._replace(day=day + rng.choice([0, 0, 3, 40]), supply=-supply))
            fills += [fill] * (rng.random() < 0.3)
        late = rng.choice([_draw_near(rng, 30), -supply, -supply // 2, rng.randrange(120)])
        day += supply + (late if rng.random() < irregularity else 0)
        if pause_day and pause_day <= day < pause_day + 130:
            day = pause_day + 130 + rng.choice([0, 0, _draw_near(rng, 30), 10])
    return fills


def write_timelines(timelines, directory, has_coverage):
    """As the plain layout, with each patient's position as their id, and rows in no order."""
    to_date = date.fromordinal
    numbered = list(enumerate(timelines))
    tables = {
        "patients": (
            "birth_date sex",
            [(id_, to_date(timeline.birth), "FM"[id_ % 2]) for id_, timeline in numbered],
        ),
        "prescriptions": (
            "fill_date drug days_supply prescriber_specialty pharmacy_id",
            [
                (id_, to_date(day), *rest)
                for id_, timeline in numbered
                for day, *rest in timeline.fills
            ],
        ),
        "diagnoses": (
            "service_date code",
            [
                (id_, to_date(day), code)
                for id_, timeline in numbered
                for day, code in timeline.diagnoses
            ],
        ),
    }
    if has_coverage:
        tables["coverage"] = (
            "start_date end_date benefit",
            [
                (id_, to_date(a), to_date(b), kind)
                for id_, timeline in numbered
                for a, b, kind in timeline.spans
            ],
        )
    directory.mkdir(parents=True, exist_ok=True)
    for name, (columns, rows) in tables.items():
        random.Random(0).shuffle(rows)
        table = pa.table(list(zip(*rows, strict=True)), names=["patient_id", *columns.split()])
        parquet.write_table(table, directory / f"{name}.parquet")
    return directory
