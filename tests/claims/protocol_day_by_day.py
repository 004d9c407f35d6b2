"""The rules of the design in protocol_timelines, read one patient and one day at a time.

Nothing here comes from the product.
"""

from collections import Counter, defaultdict
from datetime import date
from itertools import count
from statistics import mean

ARMS = {"alphazin": "A", "betazin": "A", "gammazin": "B"}
MG_PER_DL = {"mg/dL": 1, "mg/L": 0.1, "µmol/L": 0.011312}
FOLLOW_UPS = {
    "on_treatment_0": (0, True),
    "on_treatment_30": (30, True),
    "on_treatment_30_past_switch": (30, False),
}


def find_data_end(timelines):
    tables = ("prescriptions", "diagnoses", "procedures", "hospitalizations", "measurements")
    return max(
        row[0] for timeline in timelines for name in tables for row in getattr(timeline, name)
    )


def list_supplied_days(fills):
    """Return the days with a dose of one drug, from a stock that loses a dose a day."""
    supplies, days, stock = Counter(), set(), 0
    for day, supply in fills:
        supplies[day] += supply
    for day in range(min(supplies), max(supplies) + supplies.total()):
        stock += supplies.get(day, 0)
        if stock:
            days.add(day)
            stock -= 1
    return days


class Patient:
    def __init__(self, timeline, data_end):
        self.timeline = timeline
        self.fills = {row[:3] for row in timeline.prescriptions if row[1] != "metformin"}
        self.covered = {"medical": set(), "pharmacy": set()}
        for first, last, benefit in timeline.coverage:
            if timeline.death and timeline.death <= last + 60:
                last = timeline.death
            for name in [benefit] if benefit else self.covered:
                self.covered[name].update(range(first, min(last, data_end) + 1))
        self.hospital_days = {
            day for first, last in timeline.hospitalizations for day in range(first, last + 1)
        }

    def find_supplied_days(self, drug, since=0):
        fills = [(day, supply) for day, name, supply in self.fills if name == drug and day >= since]
        return list_supplied_days(fills) if fills else set()

    def find_diagnosis_days(self, prefix, setting=None, position=None):
        return {
            row[0]
            for row in self.timeline.diagnoses
            if row[1].startswith(prefix)
            and setting in (None, row[2])
            and position in (None, row[3])
        }

    def find_admission_day(self, day):
        while day - 1 in self.hospital_days:
            day -= 1
        return day

    def find_heart_failure_admissions(self):
        return set(map(self.find_admission_day, self.find_diagnosis_days("I50", "inpatient", 1)))

    def find_metformin_days(self):
        rows = [
            (day, supply)
            for day, drug, supply, _ in self.timeline.prescriptions
            if drug == "metformin"
        ]
        paid = Counter(day for day, supply in rows if supply > 0)
        days = set(paid)
        for day, reversal_count in Counter(day for day, supply in rows if supply < 0).items():
            if paid[day] <= reversal_count:
                days.discard(max(earlier for earlier in paid if earlier <= day and paid[earlier]))
        return days

    def find_creatinine(self):
        values = defaultdict(list)
        for day, _, value, unit in self.timeline.measurements:
            values[day].append(value * MG_PER_DL[unit])
        return {day: round(mean(same_day), 8) for day, same_day in values.items()}

    def find_latest_creatinine(self, first, last):
        values = self.find_creatinine()
        return values.get(max((day for day in values if first <= day <= last), default=None))

    def find_entry(self):
        """Return the first index day and drug that pass every rule, if any."""
        starts = defaultdict(list)
        for drug in {drug for _, drug, _ in self.fills}:
            days = self.find_supplied_days(drug)
            for day in {day for day, name, _ in self.fills if name == drug}:
                if days.isdisjoint(range(day - 31, day)):
                    starts[day].append(drug)
        for day, (drug, *others) in sorted(starts.items()):
            if not others and drug in ARMS and self.is_eligible(day):
                return day, drug
        return None

    def is_eligible(self, index):
        def count_days(days, first, last):
            return sum(index + first <= day <= index + last for day in days)

        born, today = date.fromordinal(self.timeline.birth), date.fromordinal(index)
        age = today.year - born.year - ((today.month, today.day) < (born.month, born.day))
        creatinine = self.find_latest_creatinine(index - 90, index)
        return (
            date(2018, 1, 11) <= today <= date(2019, 11, 30)
            and not any(
                drug in ARMS and day < index and (day >= index - 60 or day + supply >= index)
                for day, drug, supply in self.fills
            )
            and all(count_days(days, -180, 0) == 181 for days in self.covered.values())
            and 40 <= age <= 80
            and any(day <= index for day in self.find_diagnosis_days("E11"))
            and (
                count_days(self.find_diagnosis_days("I10", "outpatient"), -180, 0) >= 2
                or count_days(self.find_diagnosis_days("I10", "inpatient", 1), -90, -1) >= 1
            )
            and count_days([day for day, _ in self.timeline.procedures], -90, 0) == 0
            and 1 <= count_days(self.find_metformin_days(), -120, -1) <= 3
            and creatinine is not None
            and creatinine <= 1.5
            and not any(
                day <= index and value >= 3 for day, value in self.find_creatinine().items()
            )
            and count_days(set(map(self.find_admission_day, self.hospital_days)), -180, 0) <= 1
            and count_days(self.find_heart_failure_admissions(), -10, 0) == 0
            and (index + 1 in self.covered["medical"] or self.timeline.death == index)
        )

    def find_treatment_end(self, index, drug, grace_days, censors_at_switch):
        own = [name for name in ARMS if ARMS[name] == ARMS[drug]]
        supplied = set().union(*(self.find_supplied_days(name, index) for name in own))
        switches = {day for day, name, _ in self.fills if name in ARMS and name not in own}
        return next(
            day
            for day in count(index)
            if (censors_at_switch and day in switches)
            or supplied.isdisjoint(range(day + 1 - grace_days, day + 2))
        )

    def find_risk_windows(self, index, drug):
        """Return the last day at risk, and whether it is the day of death, by follow-up."""
        ends = {
            benefit: next(day for day in count(index) if day + 1 not in days)
            for benefit, days in self.covered.items()
        }
        ends = {"medical": ends["medical"], "both": min(ends.values())}
        treatment_ends = {"intention_to_treat": max(ends.values())} | {
            name: self.find_treatment_end(index, drug, *rule) for name, rule in FOLLOW_UPS.items()
        }
        return {
            (name, benefit): (min(end, stop) - index, min(end, stop) == self.timeline.death)
            for benefit, end in ends.items()
            for name, stop in treatment_ends.items()
        }

    def find_outcomes(self, index):
        """Return each outcome's value by event day, or `prior` if the patient is not at risk."""

        def find_first(days, first_day=1, washout_days=0, death=None):
            if washout_days and any(index - washout_days <= day <= index for day in days):
                return "prior"
            days = [day for day in days if day >= index + first_day] + [death] * bool(death)
            return {min(days) - index: 1} if days else {}

        costs = Counter()
        for day, *_, amount in (*self.timeline.prescriptions, *self.timeline.diagnoses):
            costs[day - index] += amount
        strokes, death = self.find_diagnosis_days("I63"), self.timeline.death
        emergencies = self.find_diagnosis_days("", "emergency")
        outcomes = {
            "primary": find_first(self.find_heart_failure_admissions()),
            "stroke": find_first(strokes, washout_days=30),
            "death": find_first([], death=death),
            "stroke_or_death": find_first(strokes, first_day=10, death=death),
            "emergencies": {day - index: 1 for day in emergencies if day > index},
            "costs": {day: amount for day, amount in costs.items() if day > 0},
            "nail": find_first(self.find_diagnosis_days("L60"), washout_days=90),
        }
        return {name: events for name, events in outcomes.items() if events}

    def find_covariates(self, index):
        codes = {code for day, code, *_ in self.timeline.diagnoses if index - 90 <= day <= index}
        covariates = {f"any_diagnosis_icd10_{code[:3].lower()}": 1 for code in codes}
        return covariates | {"creatinine": self.find_latest_creatinine(index - 10, index)}


def read_cohort(timelines):
    """Return the index date, drug, risk windows, outcomes and covariates of each member."""
    members, data_end = {}, find_data_end(timelines)
    for number, timeline in enumerate(timelines):
        patient = Patient(timeline, data_end)
        if entry := patient.find_entry():
            index, drug = entry
            members[str(number)] = {
                "entry": (date.fromordinal(index), drug),
                "windows": patient.find_risk_windows(index, drug),
                "outcomes": patient.find_outcomes(index),
                "covariates": patient.find_covariates(index),
            }
    return members
