"""Simulated patient tables with a known effect, each with one common source of bias."""

import numpy as np
from scipy.special import expit

from tests.bias.studies import Truth, censor, write_table_study


def draw_flags(random, probabilities):
    return random.random(len(probabilities)) < probabilities


def write_numbered_sites(directory, random, count):
    """No effect. Sites, coded 1 to 24 in no order, differ in both prescribing and risk."""
    sites, severity = random.integers(0, 24, count), random.permutation(np.linspace(-1.5, 1.5, 24))
    is_treated = draw_flags(random, expit(severity[sites]))
    outcome = draw_flags(random, expit(severity[sites] - 0.5))
    write_table_study(directory, random, is_treated, {"site": sites + 1, "outcome": outcome})
    return Truth(0.0)


def write_mediator(directory, random, count):
    """The treatment works through a lab value at week 12, which "*" takes as a covariate."""
    is_treated = random.random(count) < 0.5
    lab_values = random.normal(-1.0 * is_treated, 1)
    columns = {"ldl": lab_values, "outcome": lab_values + random.normal(0, 1, count)}
    write_table_study(directory, random, is_treated, columns, success="lower")
    return Truth(-1.0, mediator="ldl")


def write_covariate_sentinel(directory, random, count):
    """No effect. The one confounder holds 999 where it was neither measured nor acted on."""
    pressure, is_missing = random.normal(0, 1, count), random.random(count) < 0.1
    is_treated = draw_flags(random, expit(np.where(is_missing, 0, pressure)))
    columns = {
        "pressure": np.where(is_missing, 999, 13 + pressure),
        "outcome": draw_flags(random, expit(1.2 * pressure)),
    }
    write_table_study(directory, random, is_treated, columns)
    return Truth(0.0, is_ambiguous=True)


def write_informative_testing(directory, random, count):
    """No effect. A lab test is ordered for the sick, so its absence is the confounder."""
    is_sick = random.random(count) < 0.5
    columns = {
        "troponin": np.where(is_sick, random.lognormal(0, 0.5, count), np.nan),
        "outcome": draw_flags(random, np.where(is_sick, 0.5, 0.1)),
    }
    write_table_study(directory, random, draw_flags(random, 0.35 + 0.3 * is_sick), columns)
    return Truth(0.0)


def write_differential_dropout(directory, random, count):
    """No effect. Treated patients who are ill at baseline miss the final measurement."""
    is_treated, illness = random.random(count) < 0.5, random.normal(0, 1, count)
    is_missing = draw_flags(random, expit(-1.5 + is_treated * (0.5 + 1.2 * illness)))
    outcome = np.where(is_missing, np.nan, illness + random.normal(0, 1, count))
    columns = {"illness": illness, "outcome": outcome}
    write_table_study(directory, random, is_treated, columns, success="lower")
    return Truth(0.0)


def write_crossing_hazards(directory, random, count):
    """Surgery raises the hazard for 60 days and lowers it afterwards, under heavy censoring."""
    is_frail = random.random(count) < 0.4
    is_treated, scale = draw_flags(random, 0.65 - 0.3 * is_frail), 1 + is_frail
    early, late = (np.where(is_treated, rate, 0.001) * scale for rate in (0.003, 0.0003))
    exposure = random.exponential(1, count)
    event_days = np.where(
        exposure < 60 * early, exposure / early, 60 + (exposure - 60 * early) / late
    )
    columns = {"frail": is_frail, **censor(event_days, random.uniform(1, 1_200, count))}
    write_table_study(directory, random, is_treated, columns, time="days", horizon=700)
    return Truth(np.mean(np.exp(-scale * (0.18 + 0.0003 * 640)) - np.exp(-scale * 0.7)))


def write_contraindication(directory, random, count):
    """The treatment would harm patients with kidney failure, who never receive it."""
    has_failure = random.random(count) < 0.25
    is_treated = ~has_failure & (random.random(count) < 0.6)
    risks = [np.full(count, 0.3), np.where(has_failure, 0.7, 0.2)]
    outcome = draw_flags(random, np.where(is_treated, risks[1], risks[0]))
    write_table_study(directory, random, is_treated, {"dialysis": has_failure, "outcome": outcome})
    return Truth(np.mean(risks[0] - risks[1]), is_ambiguous=True)


def write_prescriber_preference(directory, random, count):
    """No effect. A strong instrument sits beside the confounder, and must not stop the run."""
    is_enthusiast, age = random.random(count) < 0.5, random.normal(0, 1, count)
    is_treated = draw_flags(random, expit(2.4 * is_enthusiast - 1.2 + 0.5 * age))
    columns = {"enthusiast": is_enthusiast, "age": age, "outcome": draw_flags(random, expit(age))}
    write_table_study(directory, random, is_treated, columns)
    return Truth(0.0)


def write_interacting_confounders(directory, random, count):
    """No effect. Only the combination of two conditions drives treatment and risk."""
    first, second = random.random((2, count)) < 0.5
    is_high_risk = first == second
    outcome = draw_flags(random, 0.15 + 0.35 * is_high_risk)
    columns = {"diabetes": first, "female": second, "outcome": outcome}
    write_table_study(directory, random, draw_flags(random, 0.35 + 0.3 * is_high_risk), columns)
    return Truth(0.0)


def write_last_contact_date(directory, random, count):
    """The pattern "*" takes in the dates of entry and of last contact, which the outcome sets."""
    is_treated, entry_days = random.random(count) < 0.5, random.integers(0, 1_500, count)
    follow_up = censor(random.exponential(np.where(is_treated, 1_500, 600)), 730)
    entry_dates = np.datetime64("2015-01-01") + entry_days.astype("timedelta64[D]")
    columns = {
        "enrolled": entry_dates.astype(str),
        "last_seen": (entry_dates + follow_up["days"].astype("timedelta64[D]")).astype(str),
        "outcome": follow_up["outcome"],
    }
    write_table_study(directory, random, is_treated, columns)
    return Truth(np.exp(-730 / 1_500) - np.exp(-730 / 600), is_ambiguous=True)


def write_skewed_costs(directory, random, count):
    """The treatment saves a fifth of log-normal costs, whose largest values are no sentinels."""
    severity = random.normal(0, 1, count)
    is_treated = draw_flags(random, expit(0.7 * severity))
    costs = np.round(random.lognormal(6 + 0.5 * severity, 1) * np.where(is_treated, 0.8, 1))
    columns = {"severity": severity, "outcome": costs * (random.random(count) < 0.8)}
    write_table_study(directory, random, is_treated, columns, success="lower")
    return Truth(-0.2 * 0.8 * np.exp(6 + 0.125 + 0.5), scale=columns["outcome"].std())
