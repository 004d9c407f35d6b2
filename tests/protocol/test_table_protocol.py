"""Estimates, subgroups and analyses of patient tables, and the study keys that ask for them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evimart.errors import InputError
from evimart.io.settings import check_settings
from evimart.responders.protocol.analyses import TABLE_SOURCES
from evimart.responders.protocol.subgroups import read_subgroups
from evimart.responders.study import Study
from tests.protocol.cohorts import get_estimate
from tests.responders.studies import KEYS, add_censoring, analyse_table, get_effect, simulate_table

PEOPLE = """patient_id,treated,success,x1,age,Smoking status,smoker,entry,Signs and symptoms
a,1,1,1,70,Never,yes,2020-01-05,1
b,0,1,2,65,never,no,2021-03-01,0
c,1,0,3,,Former or current,no,2019-12-31,1
d,0,0,4,40.5,,yes,2020-01-01,0
"""


@pytest.fixture
def save_table(tmp_path):
    def save(table):
        table.to_parquet(path := tmp_path / "patients.parquet")
        return path

    return save


@pytest.fixture
def list_levels(tmp_path):
    def read(expression, **keys):
        (path := tmp_path / "people.csv").write_text(PEOPLE)
        keys |= KEYS | {"table": path, "subgroups": [expression]}
        subgroups = read_subgroups(
            check_settings(Study, keys, "study.yml"), TABLE_SOURCES.read_cohort
        )
        return {group.name: "".join(group.patient_ids.to_pylist()) for group in subgroups}

    return read


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("age > 65", {"age > 65": "a", "age <= 65": "bd"}),
        ("AGE≥65", {"AGE≥65": "ab", "AGE < 65": "d"}),
        ("smoker = yes", {"smoker = yes": "ad", "smoker != yes": "bc"}),
        ("smoker", {"smoker = 0": "bc", "smoker = 1": "ad"}),
        ("entry < 2020-01-01", {"entry < 2020-01-01": "c", "entry >= 2020-01-01": "abd"}),
        ("Signs and symptoms", {"Signs and symptoms = 0": "bd", "Signs and symptoms = 1": "ac"}),
    ],
)
def test_levels_are_named_and_omit_missing_values(list_levels, expression, expected):
    assert list_levels(expression) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("smoking_status == NEVER", ["ab", "c"]),
        ("'Smoking status' = \"Former or current\"", ["c", "ab"]),
        ("age > 60 and smoker = no", ["b", "ad"]),
        ("age > 60 AND smoker = no or x1 = 3", ["bc", "ad"]),
    ],
)
def test_comparisons_combine(list_levels, expression, expected):
    assert list(list_levels(expression).values()) == expected


def test_a_missing_value_code_is_in_no_level(list_levels):
    assert list(list_levels("age > 65", missing_values={"age": "70", "x1": "1"}).values()) == [
        "",
        "bd",
    ]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("age > ", "can't be read"),
        ("18 < age < 65", "can't be read"),
        ("age > 65; drop table cohort", "compare 'age' with a number"),
        ("age > nan", "compare 'age' with a number"),
        ("entry > 2020", "with a date"),
        ("smoking_status > never", "holds categories"),
        ("smoking_status = nevr", "Did you mean '[Nn]ever'"),
        ("agge", "no column 'agge'. Did you mean 'age'"),
        ("success", "is the study's `outcome`"),
    ],
)
def test_invalid_subgroups_are_refused(list_levels, expression, message):
    with pytest.raises(InputError, match=message):
        list_levels(expression)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"analyses": [{"name": "a", "design": "x"}]}, "can't override 'design'. It takes"),
        ({"analyses": [{"name": "a", "adjustmnt": "x"}]}, "Did you mean 'adjustment'"),
        ({"analyses": [{"name": "a", "trim": 0.7}]}, "analyses: 'a': trim: .*less than 0.5"),
        ({"analyses": [{"name": "a"}]}, "overrides no key"),
        ({"analyses": [{"trim": 0.1}]}, "name: this key is required"),
        ({"analyses": [{"name": "Primary", "trim": 0.1}]}, "the study's own analysis"),
        ({"analyses": [{"name": "a", "trim": 0.1}] * 2}, "names two analyses"),
        ({"caliper": 0.1}, "it needs `adjustment: matched`"),
        ({"adjustment": "matched", "estimand": "everyone"}, "overlap or treated"),
        ({"adjustment": "stratified", "treatment_probability": 0.5}, "a propensity that varies"),
        ({"adjustment": "matchd"}, "^study.yml: adjustment: [^\n]*$"),
    ],
)
def test_invalid_keys_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        check_settings(Study, keys, "study.yml")


def test_an_analysis_inherits_only_the_keys_that_apply_to_it():
    analyses = [{"name": "a", "Adjustment": "robust", "exclude": "zip"}]
    keys = {"adjustment": "matched", "caliper": 0.1, "exclude": "age", "analyses": analyses}
    study = Study.model_validate_json(
        check_settings(Study, keys, "").model_dump_json(exclude_unset=True)
    )
    derived = study.derive_analysis(study.analyses[0])
    assert (study.estimand, derived.estimand) == ("overlap", "everyone")
    assert derived.exclude == ["age", "zip"]


def test_binary_and_numeric_estimates_equal_the_headline_effect():
    table = simulate_table(600)
    results = analyse_table(table, with_scores=False, effect="difference")
    row, headline = get_estimate(results, "risk_difference"), get_effect(results, "doubly_robust")
    assert (row.estimate, row.ci_low) == pytest.approx((-headline.estimate, -headline.ci_high))
    assert row.treated_events == ((table.treated == 1) & (table.success == 0)).sum()
    results = analyse_table(table, with_scores=False, outcome="amount", success="lower")
    assert results["estimates"].measure.tolist() == ["mean_difference"]
    expected = get_effect(results, "doubly_robust").estimate
    assert get_estimate(results, "mean_difference").estimate == pytest.approx(expected)


def test_subgroups_are_rebalanced_where_the_propensity_differs_between_them(save_table):
    rng = np.random.default_rng(0)
    table = simulate_table(3_000).assign(site=lambda t: rng.choice(["north", "south"], len(t)))
    slope = np.where(table.site == "north", 1, -1)
    table["treated"] = (rng.logistic(size=len(table)) < slope * table.x5).astype(int)
    table["amount"] = 3 * table.x5 + table.treated + rng.normal(size=len(table))
    keys = {"outcome": "amount", "success": "higher", "subgroups": "site", "adjustment": "plain"}
    results = analyse_table(save_table(table), with_scores=False, **keys)
    for site in ("north", "south"):  # the crude differences are about 3.5 and -1.5
        row = get_estimate(results, "mean_difference", subgroup=f"site = {site}")
        assert row.estimate == pytest.approx(1, abs=0.35)
        assert row.interaction_p_value > 0.05
    assert results["analyses"].is_balanced.all()


@pytest.mark.parametrize("adjustment", ["matched", "stratified"])
def test_matching_and_strata_serve_as_the_primary_analysis(adjustment):
    table = simulate_table(2_000)
    table = add_censoring(table, 0.3 * table.x5)
    results = analyse_table(table, adjustment=adjustment, time="days", horizon=300, bootstraps=1)
    shares = np.minimum(table.propensity, 1 - table.propensity) ** (adjustment == "matched")
    truth = np.average(table.p0 - table.p1, weights=shares) * 300 / 365
    row = get_estimate(results, "risk_difference")
    assert abs(row.estimate - truth) < 2 * row.std_error
    assert results["balance"].difference_after.abs().max() < 0.1
    assert results["summary"].adjustment.item() == adjustment
    assert np.isfinite(results["patient_scores"].score).all()
    assert (row.treated_patients == row.comparator_patients) == (adjustment == "matched")


def test_matching_estimates_the_effect_in_the_population_that_it_names():
    """The treated outnumber the comparators where the effect is largest."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"patient_id": range(6_000), "x1": rng.normal(size=6_000)})
    propensity = expit(0.8 + table.x1)
    table["treated"] = rng.binomial(1, propensity)
    table["amount"] = table.x1 * (1 + table.treated) + rng.normal(0, 0.5, len(table))
    keys = {"outcome": "amount", "success": "higher", "adjustment": "matched"}
    treated_count = table.treated.sum()
    for estimand, shares in (None, np.minimum(propensity, 1 - propensity)), ("treated", propensity):
        results = analyse_table(table, with_scores=False, estimand=estimand, **keys)
        row = get_estimate(results, "mean_difference")
        assert row.estimate == pytest.approx(np.average(table.x1, weights=shares), abs=0.1)
        assert results["summary"].estimand.item() == (estimand or "overlap")
        assert (row.treated_patients > 0.99 * treated_count) == bool(estimand)


def test_a_primary_analysis_without_matches_is_refused():
    with pytest.raises(InputError, match=r"matched leaves too few patients.*a wider `caliper`"):
        analyse_table(simulate_table(300), adjustment="matched", caliper=1e-9)


def test_an_analysis_of_another_comparator_has_that_arms_subgroups(save_table):
    table = simulate_table(900)
    table["treated"] = np.where((table.treated == 0) & (table.index % 3 == 0), 2, table.treated)
    keys = {"comparator": 0, "subgroups": "x3", "analyses": [{"name": "third", "comparator": 2}]}
    results = analyse_table(save_table(table), with_scores=False, covariates=[], **keys)
    row = get_estimate(results, "risk_difference", analysis="third", subgroup="x3 = 1")
    risks = 1 - table[table.x3 == 1].groupby("treated").success.mean()
    assert row.estimate == pytest.approx(risks[1] - risks[2])


def test_a_tables_negative_controls_calibrate_its_ratios():
    table, rng = simulate_table(1_500, modification=0), np.random.default_rng(0)
    chances = 0.15 * np.exp(0.4 * table.treated)
    table = table.assign(**{f"control_{j}": rng.random(len(table)) < chances for j in range(8)})
    results = analyse_table(table, with_scores=False, negative_controls="control_*")
    row = get_estimate(results, "risk_ratio")
    assert np.log(row.estimate / row.calibrated_estimate) == pytest.approx(0.4, abs=0.1)
    assert not results["gates"].set_index("gate").is_passed["systematic_error"]
    assert len(results["negative_controls"]) == 8


def test_hdps_keeps_the_confounders_among_many_flags():
    table, rng = simulate_table(3_000), np.random.default_rng(0)
    table = table.assign(**{f"x_noise_{j}": rng.random(len(table)) < 0.2 for j in range(30)})
    balance = analyse_table(table, with_scores=False, hdps=1, adjustment="plain")["balance"]
    assert balance.covariate.tolist() == ["x1", "x2", "x4", "x5"]
