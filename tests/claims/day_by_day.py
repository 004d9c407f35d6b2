"""The epilepsy cohort's rules, read one patient and one day at a time. Slow and plain on purpose.

Days are date ordinals. Nothing here comes from the product: no code, code list or threshold.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from math import floor
from typing import NamedTuple

OLDER = {"carbamazepine", "phenytoin", "valproate"}
NEWER = {"levetiracetam", "lamotrigine", "gabapentin", "pregabalin"}
STUDY_DRUGS = OLDER | NEWER | {"clonazepam"}
NEUROLOGY = {"Neurology", "Child Neurology", "Clinical Neurophysiology", "Neurological Surgery"}
MONTH = Fraction(365, 12)
MIDDLE_DAYS = {month: floor((month + Fraction(1, 2)) * MONTH) for month in range(-12, 12)}
MONTH_OF_DAY = {day: floor(day / MONTH) for day in range(-365, 365)}


class Fill(NamedTuple):
    day: int
    drug: str
    supply: int
    specialty: str
    pharmacy: str


@dataclass
class Timeline:
    birth: int
    fills: list[Fill] = field(default_factory=list)
    diagnoses: list[tuple[int, str]] = field(default_factory=list)
    spans: list[tuple[int, int, str | None]] = field(default_factory=list)


class Entry(NamedTuple):
    index_date: date
    index_drug: str
    treated: bool
    success: bool
    days_to_event: int
    change_type: str


def build_cohort(timelines, has_coverage):
    """Return the entry of each cohort member, by index."""
    stable = find_stable_pharmacies(timelines)
    patients = (Patient(timeline, has_coverage) for timeline in timelines)
    entries = (patient.meets_criteria(stable) and patient.find_entry() for patient in patients)
    return {position: entry for position, entry in enumerate(entries) if entry}


def find_stable_pharmacies(timelines):
    months = defaultdict(set)
    for fill in (fill for timeline in timelines for fill in timeline.fills):
        months[fill.pharmacy].add(date.fromordinal(fill.day).replace(day=1))
    period = set().union(*months.values())
    return {pharmacy for pharmacy, seen in months.items() if 5 * len(seen) >= 4 * len(period)}


def apply_reversals(rows):
    """A claim paid more often than reversed on its day counts once, and otherwise not at all.

    A reversal with no such claim cancels the latest like fill up to its day.
    """
    copies = Counter(rows)
    opposite = {row: copies[row._replace(supply=-row.supply)] for row in sorted(copies)}
    fills = [row for row, others in opposite.items() if row.supply > 0 and copies[row] > others]
    for reversal in (row for row, others in opposite.items() if row.supply < 0 and not others):
        matching_fills = [
            fill
            for fill in fills
            if (fill.drug, fill.supply) == (reversal.drug, -reversal.supply)
            and fill.day <= reversal.day
        ]
        if matching_fills:
            fills.remove(matching_fills[-1])
    return fills


def build_eras(fills):
    """Return first and last days, from a stock that gains each supply and loses a dose a day."""
    supplies = Counter()
    for fill in fills:
        supplies[fill.day] += fill.supply
    found, supply_on_hand, day, last_fill = [], 0, min(supplies), max(supplies)
    while supply_on_hand or day <= last_fill:
        supply_on_hand += supplies.get(day, 0)
        if supply_on_hand:
            supply_on_hand -= 1
            if found and day - found[-1][1] - 1 <= 30:
                found[-1][1] = day
            else:
                found.append([day, day])
        day += 1
    return found


class Era(NamedTuple):
    drug: str
    first: int
    last: int
    last_fill: int


class Patient:
    def __init__(self, timeline, has_coverage):
        self.timeline, self.has_coverage = timeline, has_coverage
        self.fills = [fill for fill in apply_reversals(timeline.fills) if fill.drug in STUDY_DRUGS]
        self.eras = []
        for drug in sorted({fill.drug for fill in self.fills}):
            own_fills = [fill for fill in self.fills if fill.drug == drug]
            for first, last in build_eras(own_fills):
                self.eras.append(
                    Era(drug, first, last, max(f.day for f in own_fills if f.day <= last))
                )
        self.seen, self.seen_at_pharmacy = set(), set()
        if has_coverage:
            for first, last, benefit in timeline.spans:
                self.seen.update(range(first, last + 1))
                if benefit in (None, "pharmacy"):
                    self.seen_at_pharmacy.update(range(first, last + 1))
            self.observed = self.seen
        else:
            self.seen_at_pharmacy = {fill.day for fill in timeline.fills if fill.supply > 0}
            self.seen = self.seen_at_pharmacy | {day for day, _ in timeline.diagnoses}
            self.observed = self.seen | {fill.day for fill in timeline.fills}

    def meets_criteria(self, stable):
        codes = [(day, code.replace(".", "")) for day, code in self.timeline.diagnoses]
        seizure_days = {day for day, code in codes if code in ("78039", "R569")}
        born, begins = date.fromordinal(self.timeline.birth), date.fromordinal(min(self.observed))
        age = begins.year - born.year - ((begins.month, begins.day) < (born.month, born.day))
        return (
            (any(code.startswith(("345", "G40")) for _, code in codes) or len(seizure_days) >= 2)
            and any(fill.pharmacy in stable for fill in self.fills)
            and any(
                fill.drug not in ("gabapentin", "pregabalin") or fill.specialty in NEUROLOGY
                for fill in self.fills
            )
            and age > 16
        )

    def find_entry(self):
        for day in sorted({era.first for era in self.eras}):
            drug, *others = [era.drug for era in self.eras if era.first == day]
            if not others and drug in OLDER | NEWER and self.is_valid(day, drug):
                change = self.find_first_change(day)
                outcome = (change is None, change or 365)
                return Entry(
                    date.fromordinal(day), drug, drug in NEWER, *outcome, self.get_change_type(day)
                )
        return None

    def is_valid(self, index, drug):
        own_fills = [fill for fill in self.fills if fill.drug == drug]
        prescribers = [fill.specialty for fill in own_fills if fill.day == index]
        on_a_drug = {day for era in self.eras for day in range(era.first, era.last + 1)}
        return (
            min(self.observed) <= index - 365
            and max(self.observed) >= index + 365
            and not any(index - 365 <= fill.day < index for fill in own_fills)
            and not any("Pain" in name or "Surgery" in name for name in prescribers)
            and self.is_eligible(index)
            and sum(index + day in on_a_drug for day in range(1, 366)) >= 365 / 2
            and (self.find_first_change(index) or 365) > 30
        )

    def find_eligible_months(self, index, days):
        """Eligible months, from -12 to 11: covered on their middle day, or with a claim."""
        if self.has_coverage:
            return {month for month, middle in MIDDLE_DAYS.items() if index + middle in days}
        return {month for day, month in MONTH_OF_DAY.items() if index + day in days}

    def is_eligible(self, index):
        months, pharmacy = (
            self.find_eligible_months(index, self.seen),
            self.find_eligible_months(index, self.seen_at_pharmacy),
        )
        return (
            sum(month < 0 for month in months) >= 0.8 * 12
            and sum(month >= 0 for month in months) >= 0.8 * 12
            and len({month // 3 for month in pharmacy}) == 8
            and sum(month < 0 for month in pharmacy) >= 3
        )

    def find_regimen(self, index):
        """The index drug, and earlier drugs filled again in their era on or after the day."""
        return {era.drug for era in self.eras if era.first <= index <= era.last_fill}

    def get_change_type(self, index):
        """A switch if an era that a refill on the day would have continued gets no more."""
        earlier = [era for era in self.eras if era.first < index <= era.last + 31]
        if any(era.last_fill < index for era in earlier):
            return "switch"
        return "add_on" if earlier else "first"

    def find_first_change(self, index):
        regimen = self.find_regimen(index)
        for day in range(index + 1, index + 366):
            for era in self.eras:
                if era.drug not in regimen:
                    if era.first == day:
                        return day - index
                elif era.last == day - 1 and self.is_dropped(era, regimen):
                    return day - index
        return None

    def is_dropped(self, ended, regimen):
        """Whether another drug is filled later, and the same regimen doesn't come back first."""
        later = [era for era in self.eras if era.last_fill > ended.last]
        others = [era for era in later if era.drug != ended.drug]
        restart_day = min((era.first for era in later if era.drug == ended.drug), default=None)
        if restart_day is None:
            return bool(others)
        # Drugs that paused together may come back up to a gap apart.
        together = [e for e in others if e.drug in regimen and e.first > ended.last]
        return any(era.first < restart_day - 30 * (era in together) for era in others)
