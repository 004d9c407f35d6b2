"""Simulated claims with a known effect, each with one common source of bias."""

import numpy as np

from tests.bias.studies import (
    COMPARATOR_DRUG,
    HORIZON,
    OUTCOME_CODE,
    TREATED_DRUG,
    Extract,
    Truth,
)


def add_outcomes(extract, index_days, mean_days, end_days=None, codes=OUTCOME_CODE):
    """Add an exponential event after day 0, and return its day."""
    event_days = index_days + np.ceil(extract.random.exponential(mean_days, extract.count))
    end_days = index_days + HORIZON if end_days is None else end_days
    extract.add_diagnoses(codes, event_days, event_days <= end_days)
    return event_days


def write_immortal_time(directory, random, count):
    """No effect. Comparator users who stay event-free for months move on to the treatment."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_treated = random.random(count) < 0.35
    extract.add_index_fills(is_treated, index_days)
    event_days = add_outcomes(extract, index_days, 900)
    switch_days = index_days + random.integers(90, 300, count)
    is_switcher = ~is_treated & (switch_days < event_days) & (random.random(count) < 0.6)
    extract.add_fills(TREATED_DRUG, switch_days, is_switcher)
    extract.write(directory, index_days - 400, index_days + HORIZON)
    return Truth(0.0, cohort_size=count)


def write_calendar_channelling(directory, random, count):
    """No effect. The treatment takes over within three years, while the hazard falls steeply."""
    extract, index_days = Extract(random, count), random.integers(0, 1_095, count)
    is_treated = random.random(count) < 0.1 + 0.8 * index_days / 1_095
    extract.add_index_fills(is_treated, index_days)
    add_outcomes(extract, index_days, 400 * np.exp(index_days / 450))
    extract.write(directory, index_days - 400, index_days + HORIZON)
    return Truth(0.0)


def write_seasonal_channelling(directory, random, count):
    """No effect. A formulary change in mid-year, after an epidemic in its first months."""
    extract, index_days = Extract(random, count), random.integers(0, 365, count)
    is_treated = random.random(count) < np.where(index_days < 182, 0.33, 0.67)
    extract.add_index_fills(is_treated, index_days)
    add_outcomes(extract, index_days, np.where(index_days < 150, 500, 3_000))
    extract.write(directory, index_days - 400, index_days + HORIZON)
    return Truth(0.0)


def write_depletion_of_susceptibles(directory, random, count):
    """No effect. Long-term comparator users, who tolerate it, enter the plan and some switch."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_prevalent, is_treated = random.random(count) < 0.35, random.random(count) < 0.5
    for offset in range(-390, 0, 90):
        extract.add_fills(COMPARATOR_DRUG, index_days + offset, is_prevalent, days_supply=90)
    extract.add_index_fills(is_treated | is_prevalent, index_days)
    add_outcomes(extract, index_days, np.where(is_prevalent, 20_000, 800))
    extract.write(directory, index_days - 400, index_days + HORIZON)
    return Truth(0.0, cohort_size=int((~is_prevalent).sum()))


def write_healthcare_use(directory, random, count):
    """No effect. Frequent visitors get the treatment, and their events are detected more often."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    visit_counts = random.integers(1, 13, count)
    for visit in range(12):
        extract.add_diagnoses("R53.83", index_days - 10 - 28 * visit, visit < visit_counts)
    extract.add_index_fills(random.random(count) < 0.1 + visit_counts / 16, index_days)
    add_outcomes(extract, index_days, 6_000 / visit_counts)
    extract.write(directory, index_days - 400, index_days + HORIZON)
    return Truth(0.0)


def write_differential_surveillance(directory, random, count):
    """No effect. Monitoring of the treated doubles the detection of every condition."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_treated = random.random(count) < 0.5
    extract.add_index_fills(is_treated, index_days)
    controls = {"ingrown_nail": "L60.0", "earwax": "H61.20", "bunion": "M21.611"}
    for code in (OUTCOME_CODE, *controls.values()):
        add_outcomes(extract, index_days, np.where(is_treated, 1_000, 2_000), codes=code)
    definitions = [{"name": name, "codes": {"icd10": code}} for name, code in controls.items()]
    extract.write(directory, index_days - 400, index_days + HORIZON, negative_controls=definitions)
    return Truth(0.0, is_ambiguous=True)


def write_outcome_as_indication(directory, random, count):
    """No effect. An infarction on or just before day 0 prompts the treatment, and is recoded."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    has_infarction = random.random(count) < 0.25
    extract.add_diagnoses(OUTCOME_CODE, index_days - random.integers(0, 3, count), has_infarction)
    extract.add_diagnoses(OUTCOME_CODE, index_days + 14, has_infarction)
    extract.add_index_fills(random.random(count) < np.where(has_infarction, 0.8, 0.4), index_days)
    add_outcomes(extract, index_days, 2_000)
    extract.write(directory, index_days - 400, index_days + HORIZON)
    return Truth(0.0)


def write_informative_disenrolment(directory, random, count):
    """No effect. Patients with heart failure have more events, and leave the treated arm's plan."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_frail, is_treated = random.random(count) < 0.4, random.random(count) < 0.5
    extract.add_diagnoses("I50.9", index_days - 30, is_frail)
    extract.add_index_fills(is_treated, index_days)
    enrolled_days = np.ceil(random.exponential(np.where(is_frail & is_treated, 250, 3_000)))
    end_days = index_days + np.minimum(enrolled_days, 500)
    add_outcomes(extract, index_days, np.where(is_frail, 300, 4_000), end_days)
    extract.write(directory, index_days - 400, end_days)
    return Truth(0.0)


def write_coverage_ends_before_death(directory, random, count):
    """The treatment raises mortality. The plan ends with the last whole month that was paid."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_treated = random.random(count) < 0.5
    extract.add_index_fills(is_treated, index_days)
    survival_days = 31 + np.ceil(random.exponential(np.where(is_treated, 700, 5_000)))
    has_died = survival_days <= 500
    end_days = index_days + np.where(has_died, survival_days - random.integers(0, 30, count), 500)
    add_outcomes(extract, index_days, 8_000, end_days)
    death_days = np.where(has_died, index_days + survival_days, np.nan)
    extract.write(directory, index_days - 400, end_days, death_days)
    at_risk_days = HORIZON - 31
    survival_difference = np.exp(-at_risk_days / 700) - np.exp(-at_risk_days / 5_000)
    return Truth(np.exp(-HORIZON / 8_000) * survival_difference)


def write_code_system_change(directory, random, count):
    """No effect. The outcome lists only ICD-10, and the comparator's years are coded in ICD-9."""
    extract, index_days = Extract(random, count, "2014-01-01"), random.integers(0, 1_100, count)
    extract.add_index_fills(random.random(count) < 0.3 + index_days / 2_750, index_days)
    event_days = index_days + np.ceil(random.exponential(900, count))
    codes = np.where(event_days < 638, "410.71", OUTCOME_CODE)  # ICD-10 from October 2015
    extract.add_diagnoses(codes, event_days, event_days <= index_days + HORIZON)
    extract.add_diagnoses(np.where(index_days < 638, "272.0", "E78.00"), index_days)
    extract.write(directory, index_days - 400, index_days + HORIZON, routine_code="V70.0")
    return Truth(0.0, is_ambiguous=True)


def write_abandoned_prescriptions(directory, random, count):
    """The treatment halves the hazard. A third of its fills are reversed, and never taken."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_treated = random.random(count) < 0.6
    is_abandoned = is_treated & (random.random(count) < 0.33)
    extract.add_index_fills(is_treated, index_days)
    extract.add_fills(TREATED_DRUG, index_days, is_abandoned, days_supply=-30)
    add_outcomes(extract, index_days, np.where(is_treated & ~is_abandoned, 1_200, 600))
    extract.write(directory, index_days - 400, index_days + HORIZON)
    difference = np.exp(-HORIZON / 1_200) - np.exp(-HORIZON / 600)
    return Truth(difference, cohort_size=int((~is_abandoned).sum()))


def write_late_stray_claims(directory, random, count):
    """No effect. Coverage is open-ended, and a few mistyped dates lie years past the extract."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    extract.add_index_fills(random.random(count) < 0.15 + index_days / 1_000, index_days)
    add_outcomes(extract, index_days, 700, end_days=730)
    extract.add_diagnoses("J06.9", 2_900, np.arange(count) < 2)
    extract.write(directory, index_days - 400, 730)
    coverage = directory / "claims" / "coverage.csv"
    coverage.write_text(coverage.read_text().replace(",2019-01-01", ",9999-12-31"))
    return Truth(0.0)


def write_sparse_claims_without_coverage(directory, random, count):
    """No effect. Nobody leaves, but the comparator's patients have claims far less often."""
    extract, index_days = Extract(random, count), random.integers(0, 700, count)
    is_treated = random.random(count) < 0.5
    extract.add_index_fills(is_treated, index_days)
    add_outcomes(extract, index_days, 1_500)
    for day in range(30, HORIZON + 60, 30):
        has_visit = random.random(count) < np.where(is_treated, 0.8, 0.08)
        extract.add_diagnoses("R53.83", index_days + day, has_visit)
    extract.write(directory, index_days - 400, index_days)
    (directory / "claims" / "coverage.csv").unlink()
    return Truth(0.0, is_ambiguous=True)
