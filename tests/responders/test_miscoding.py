"""Patient tables whose rows, times, outcomes or codes don't mean what the study file says."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evimart.errors import InputError
from evimart.responders.fitted import select_patients
from tests.responders.studies import analyse_table, get_effect, prepare_table
from tests.responders.test_table_checks import COUNT, DISTRIBUTIONS

TIMED = {"time": "days"}
NUMERIC = {"outcome": "amount", "success": "lower"}


def simulate_cohort(seed=0, treated_end=1_500):
    """Simulate no effect. Sites differ in severity, which confounds."""
    random = np.random.default_rng(seed)
    sites = random.integers(0, 80, COUNT)
    severity = random.normal(0, 1, 80)[sites]
    treated = random.random(COUNT) < expit(severity)
    event_days = random.exponential(900 / np.exp(0.7 * severity))
    end_days = random.uniform(1, np.where(treated, treated_end, 1_500))
    return pd.DataFrame(
        {
            "patient_id": range(COUNT),
            "treated": 1 * treated,
            "success": 1 * (event_days > end_days),
            "days": np.ceil(np.minimum(event_days, end_days)),
            "end": np.ceil(end_days),
            "amount": random.normal(7.5, 1, COUNT),
            "site": sites,
            "x_severity": severity,
        }
    )


def check_table(table, **keys):
    return select_patients(*prepare_table(table, **keys))


FAULTS = {
    "follow_up_times": {
        "reversed flag": (lambda t: t.assign(success=1 - t.success), TIMED, "longer times"),
        "time past the event": (lambda t: t.assign(days=t.end), TIMED, "longer times"),
        "no censoring time": (lambda t: t.assign(days=t.days * (1 - t.success)), TIMED, "have 0"),
        "months in one arm": (lambda t: t.assign(days=t.days / 30**t.treated), TIMED, "one unit"),
        "unused time": (lambda _: simulate_cohort(treated_end=400), {}, "`time: days`"),
        "time as the outcome": (
            lambda t: t.assign(survival_days=t.days),
            {"outcome": "survival_days", "success": "higher"},
            "Give it as `time`",
        ),
        "time beside its event flag": (
            lambda t: t.assign(event=1 - t.success),
            {"outcome": "days", "success": "higher"},
            "Give it as `time`",
        ),
        "ADaM's names": (
            lambda t: t.assign(AVAL=t.days, CNSR=t.success),
            {"outcome": "AVAL", "success": "higher"},
            "Give it as `time`",
        ),
        "deaths as successes": (
            lambda t: t.assign(Died=(t.treated == 1) & (t.index % 4 == 0)),
            TIMED,
            "'Died'.*set `death`",
        ),
        "age at exit": (
            lambda t: t.assign(exit_age=8 * t.amount + t.days / 365),
            {"time": "exit_age"},
            "an age or a date",
        ),
        "serial dates": (lambda t: t.assign(days=43_000 + t.index + t.days), TIMED, "or a date"),
        "a total over unequal follow-up": (
            lambda _: simulate_cohort(treated_end=400).eval("amount = amount * days"),
            NUMERIC,
            "'days'.*a rate",
        ),
        "time of the last contact": (
            lambda _: simulate_cohort(treated_end=400).rename(columns={"days": "last_seen"}),
            {},
            "`time: last_seen`",
        ),
    },
    "outcome_units": {
        "mmol/mol": (lambda t: t.assign(amount=t.amount * 9 ** (t.site < 8)), NUMERIC, "two units"),
        "lost decimal mark": (
            lambda t: t.assign(amount=t.amount.mask(t.index == 7, 7213)),
            NUMERIC,
            "the value 7213",
        ),
    },
    "clusters": {
        "whole sites": (lambda t: t.assign(treated=t.site % 2), TIMED, "'site': patients who"),
        "a few crossovers": (
            lambda t: t.assign(treated=(t.site + (t.index % 80 == 0)) % 2),
            TIMED | {"exclude": ["site"]},
            "too narrow",
        ),
    },
    "numeric_codes": {"site": (lambda t: t.assign(x_site=t.site), TIMED, "'x_site' behaves")},
    "weighted_rows": {
        "case-cohort": (lambda t: t.assign(SampleWeight=1 + t.success), TIMED, "sampling weight"),
        "counts": (lambda t: t.assign(Freq=t.site + 1), TIMED | {"id": None}, "count of patients"),
    },
    "repeated_patients": {
        "imputations": (lambda t: t.assign(_Imputation_=t.index % 5), TIMED, "only 400 of 2,000"),
        "visits": (lambda t: t.assign(subject_id=t.index // 4), TIMED, "only 500 of 2,000"),
        "no ids": (
            lambda t: t.assign(x_age=t.amount).drop(columns="patient_id").iloc[t.index // 4],
            TIMED | {"id": None},
            "only 500 of 2,000",
        ),
    },
}


@pytest.mark.parametrize(("check", "name"), [(c, name) for c in FAULTS for name in FAULTS[c]])
def test_a_fault_stops_the_run_unless_its_check_is_skipped(check, name):
    edit, keys, message = FAULTS[check][name]
    table = edit(simulate_cohort())
    with pytest.raises(InputError, match=rf"{message}.*`skip_checks: \[{check}\]`"):
        check_table(table, **keys)
    assert len(check_table(table, skip_checks=check, **keys)) == COUNT


@pytest.mark.parametrize("keys", [{}, TIMED, NUMERIC], ids=["binary", "timed", "numeric"])
@pytest.mark.parametrize("seed", range(3))
def test_strong_confounders_that_are_whole_numbers_are_no_codes(keys, seed):
    table = simulate_cohort(seed)
    table["died"] = table.index % 4 == 0
    ranks = table.x_severity.rank(method="dense")
    table = table.assign(x_rank=ranks, x_wave=ranks**2, x_step=ranks + 100 * (ranks > 40))
    assert len(check_table(table if keys else table.drop(columns="days"), **keys)) == COUNT


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_ordinary_outcomes_have_one_unit(name):
    table = simulate_cohort().assign(amount=DISTRIBUTIONS[name](np.random.default_rng(0)))
    assert len(check_table(table, **NUMERIC)) == COUNT


def test_unequal_follow_up_is_right_with_a_time_or_for_an_outcome_on_a_fixed_day():
    table = simulate_cohort(treated_end=400)
    assert len(check_table(table, **TIMED)) == COUNT
    assert len(check_table(table, **NUMERIC)) == COUNT
    table = table[(table.days > 90) | (table.success == 0)]
    assert len(check_table(table.assign(success=1 * (table.days > 90)))) == len(table)


@pytest.mark.parametrize("size", [1, 2, 5, COUNT])
def test_sites_of_any_size_that_use_both_arms_are_no_clusters(size):
    table = simulate_cohort()
    assert len(check_table(table.assign(site=table.index // size), **TIMED)) == COUNT


def test_one_row_per_site_gives_the_interval_of_a_test_on_cluster_means():
    table = simulate_cohort().groupby("site", as_index=False).amount.mean()
    table = table.assign(treated=table.site % 2)
    keys = NUMERIC | {"id": "site", "covariates": [], "with_scores": False}
    effect = get_effect(analyse_table(table, **keys), "doubly_robust")
    arms = table.groupby("treated").amount
    assert effect.std_error == pytest.approx(np.hypot(*arms.sem()), rel=0.05)


def test_a_covariate_of_lists_is_refused_by_name_in_a_table_without_ids():
    table = simulate_cohort().assign(x_codes=[["I10"]] * COUNT)
    with pytest.raises(InputError, match="'x_codes' holds list"):
        check_table(table, id=None, **TIMED)


def test_a_subgroup_that_follow_up_defines_stops_the_run(tmp_path):
    table = simulate_cohort()
    table.assign(returned=1 * (table.days > 180)).to_parquet(path := tmp_path / "table.parquet")
    keys = TIMED | {"subgroups": ["returned"], "with_scores": False}
    with pytest.raises(InputError, match=r"^subgroups: 'returned' .*`allow_predictive`"):
        analyse_table(path, **keys)
    estimates = analyse_table(path, allow_predictive="returned", **keys)["estimates"]
    assert set(estimates.subgroup) == {"all", "returned = 0", "returned = 1"}


def test_an_allowed_subgroup_stays_allowed_under_another_comparator(tmp_path):
    table = simulate_cohort()
    arms = np.where(table.treated, "new", np.where(table.index % 2, "old", "older"))
    table.assign(treated=arms, returned=1 * (table.days > 180)).to_parquet(
        path := tmp_path / "t.parquet"
    )
    keys = TIMED | {"treated": "new", "comparator": "old", "with_scores": False}
    keys |= {"subgroups": ["returned"], "analyses": [{"name": "older", "comparator": "older"}]}
    estimates = analyse_table(path, allow_predictive="returned", **keys)["estimates"]
    assert set(estimates.analysis) == {"primary", "older"}


@pytest.mark.parametrize(("share", "is_passed"), [(0.2, True), (0.9, False)])
def test_outcomes_that_are_missing_in_one_arm_fail_a_diagnostic(share, is_passed):
    table = simulate_cohort().drop(columns="days")
    is_blank = (table.treated == 1) & (table.index % 10 < 10 * share)
    table = table.assign(success=table.success.mask(is_blank))
    gate = (
        analyse_table(table, with_scores=False)["gates"].set_index("gate").loc["missing_outcomes"]
    )
    assert gate.value == pytest.approx(is_blank.sum() / table.treated.sum())
    assert gate.is_passed == is_passed
