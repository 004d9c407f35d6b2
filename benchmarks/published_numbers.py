"""Our figures beside published ones, on real data: python -m benchmarks.published_numbers"""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from tests.responders.studies import analyse_table, get_effect
from tests.support import SHARED, evimart, query

TABLES = SHARED / "data" / "tables"
SQUARED = ["age", "smokeintensity", "smokeyrs", "wt71"]
NHEFS = {
    "covariates": ["sex", "race", "education", "exercise", "active", *SQUARED],
    "categorical": ["education", "exercise", "active"],
    "squares": SQUARED,
}
STROKE_BASELINE = ["RDELAY", "RCONSC", "SEX", "AGE", "RSLEEP", "RATRIAL", "RCT", "RVISINF"]
STROKE_BASELINE += ["RHEP24", "RASP3", "RSBP", "RDEF?", "STYPE"]

Figures = dict[str, float]


def analyse_dataset(table: Any, treatment: str, outcome: str, success: object, **keys: Any) -> Any:
    roles = {"id": None, "treatment": treatment, "outcome": outcome, "success": success}
    return analyse_table(table, **roles | {"adjustment": "plain", "covariates": []} | keys)


def compute_unstabilised_weights(results: Any) -> pd.Series:
    cohort = results["cohort"]
    return 1 / cohort.propensity.where(cohort.treated == 1, 1 - cohort.propensity)


def compute_nhefs() -> Figures:
    everyone = pd.read_csv(TABLES / "nhefs.csv")
    weighed = everyone.dropna(subset="wt82")
    results = analyse_dataset(weighed, "qsmk", "wt82_71", "lower", **NHEFS)
    gain = get_effect(results, "weighted")
    death = get_effect(analyse_dataset(weighed, "qsmk", "death", 1, **NHEFS), "weighted")
    months = ((everyone.yrdth - 83) * 12 + everyone.modth).where(everyone.death == 1, 120)
    timed = analyse_dataset(everyone.assign(months=months), "qsmk", "death", 0, time="months")
    weights, stabilised = compute_unstabilised_weights(results), results["cohort"].weight
    return {
        "12.2 weights: n": len(weights),
        "12.2 weights: sd": weights.std(),
        **{f"12.2 weights: {name}": weights.agg(name) for name in ("min", "mean", "max")},
        **{f"12.3 stabilised weights: {n}": stabilised.agg(n) for n in ("min", "mean", "max")},
        "12.2 MSM: intercept": gain.comparator_mean,
        "12.2 MSM: qsmk": gain.estimate,
        "12.2 MSM: se qsmk": gain.std_error,
        "12.5 logistic MSM: intercept": logit(death.comparator_mean),
        "12.5 logistic MSM: qsmk": np.log(death.estimate),
        "12.5 logistic MSM: se qsmk": death.std_error,
        "17.1 log-rank chi2": get_effect(timed, "crude", table="hazard_ratios").log_rank_chi_square,
    }


def compute_rhc_mortality() -> Figures:
    keys = {"covariates": ["gender", "age", "edu", "race", "carcinoma"], "effect": "difference"}
    death = get_effect(
        analyse_dataset(TABLES / "rhc_mortality.csv", "rhc", "death_d30", 1, **keys), "weighted"
    )
    return {
        "IPTW 30-day death: risk untreated": death.comparator_mean,
        "IPTW 30-day death: risk difference": death.estimate,
        "IPTW 30-day death: se RD": death.std_error,
    }


def compute_rhc_balance() -> Figures:
    results = analyse_dataset(TABLES / "rhc_balance.csv", "A", "Y", "lower", covariates=["*"])
    stay, balance = get_effect(results, "weighted"), results["balance"].set_index("covariate")
    return {
        "propensity and weights: min ps": results["cohort"].propensity.min(),
        "propensity and weights: max ps": results["cohort"].propensity.max(),
        "propensity and weights: max weight": compute_unstabilised_weights(results).max(),
        "propensity and weights: ESS control": stay.comparator_effective_size,
        "propensity and weights: ESS treated": stay.treated_effective_size,
        "IPW length of stay: intercept": stay.comparator_mean,
        "IPW length of stay: A": stay.estimate,
        **{
            f"SMD {name}: {when}": balance.loc[name, f"difference_{when}"]
            for name in ("APACHE.score", "blood.pressure", "WBC", "PaO2vs.FIO2")
            for when in ("before", "after")
        },
    }


def compute_lalonde() -> Figures:
    keys = {"covariates": ["*"], "estimand": "treated"}
    earnings = get_effect(
        analyse_dataset(TABLES / "lalonde.csv", "treat", "re78", "higher", **keys), "weighted"
    )
    correction = np.sqrt(earnings.patients / (earnings.patients - 1))
    return {
        "ATT: intercept": earnings.comparator_mean,
        "ATT: treat": earnings.estimate,
        "ATT: svyglm se = HC0*sqrt(n/(n-1))": earnings.std_error * correction,
        "ATT: control ESS": earnings.comparator_effective_size,
    }


def compute_actg175() -> Figures:
    results = analyse_dataset(TABLES / "actg175.csv", "arms", "cens", 0, comparator=0, time="days")
    cox = get_effect(results, "crude", table="hazard_ratios")
    return {"Cox arm 1 vs 0: log HR": np.log(cox.estimate), "Cox arm 1 vs 0: se": cox.std_error}


def compute_ist() -> Figures:
    trial = pd.read_csv(TABLES / "ist.csv", usecols=["RXHEP", "ID14", "OCCODE"])
    trial["heparin"] = trial.RXHEP != "N"
    trial["is_dependent"] = trial.OCCODE.map({1: 1, 2: 1, 3: 0, 4: 0})
    aspirin = analyse_dataset(TABLES / "ist.csv", "RXASP", "ID14", 1)["cohort"]
    heparin = analyse_dataset(trial, "heparin", "ID14", 1)["cohort"]
    is_dependent = get_effect(analyse_dataset(trial, "heparin", "is_dependent", 1), "crude")
    return {
        "deaths in 14 days (ID14): aspirin": aspirin.success[aspirin.treated == 1].sum(),
        "deaths in 14 days (ID14): heparin": heparin.success[heparin.treated == 1].sum(),
        "deaths in 14 days (ID14): no heparin": heparin.success[heparin.treated == 0].sum(),
        "% dead or dependent at 6 months: heparin": 100 * is_dependent.treated_mean,
        "% dead or dependent at 6 months: no heparin": 100 * is_dependent.comparator_mean,
    }


def compute_omop_eunomia() -> Figures:
    claims = SHARED / "data" / "claims" / "omop_eunomia"
    keys = {"claims": str(claims), "layout": "omop", "design": "celecoxib", "ties": "breslow"}
    with tempfile.TemporaryDirectory() as directory:
        out = Path(directory)
        (out / "study.yml").write_text(json.dumps(keys | {"bootstraps": 0}))
        evimart("responders", out / "study.yml", "--out", out).check_returncode()
        cohort = query(out, "from responders.cohort")
        ratios = {"hazard_ratios": query(out, "from responders.hazard_ratios")}
    cox = get_effect(ratios, "crude", table="hazard_ratios")
    return {
        "cohort: celecoxib": cohort.treated.sum(),
        "cohort: diclofenac": (1 - cohort.treated).sum(),
        "cohort: GI bleeds": cohort.is_event.sum(),
        "crude Cox (Breslow): HR": cox.estimate,
        "crude Cox (Breslow): log HR": np.log(cox.estimate),
        "crude Cox (Breslow): se": cox.std_error,
    }


DATASETS: dict[str, Callable[[], Figures]] = {
    f.__name__.removeprefix("compute_"): f
    for f in (
        compute_nhefs,
        compute_rhc_mortality,
        compute_rhc_balance,
        compute_lalonde,
        compute_actg175,
        compute_ist,
        compute_omop_eunomia,
    )
}


def compare_figures(dataset: str) -> pd.DataFrame:
    """A figure matches if it rounds to the published one, or else equals its recomputation."""
    listed = pd.read_csv(SHARED / "data" / "published_numbers.csv", dtype={"published": str})
    ours = pd.Series(DATASETS[dataset](), name="evimart", dtype=float)
    rows = listed[listed.dataset == dataset].set_index("quantity").loc[ours.index].join(ours)
    half_unit = 0.5 * 10.0 ** -rows.published.str.partition(".")[2].str.len()
    rounds = (rows.evimart - rows.published.astype(float)).abs() <= half_unit
    is_recomputed = np.isclose(rows.evimart, rows.statsmodels, rtol=1e-6, atol=0)
    return rows.assign(
        matches=np.select([rounds, is_recomputed], ["published", "recomputed"], "NO")
    )


def analyse_hillstrom(**keys: Any) -> Any:
    arms = {"treated": "Womens E-Mail", "comparator": "No E-Mail"}
    usual = {"covariates": ["*"], "exclude": ["conversion", "spend"], "adjustment": None}
    return analyse_dataset(TABLES / "hillstrom.csv", "segment", "visit", 1, **arms | usual | keys)


def analyse_aspirin(**keys: Any) -> Any:
    usual = {"covariates": STROKE_BASELINE, "adjustment": None}
    return analyse_dataset(TABLES / "ist.csv", "RXASP", "ID14", 0, **usual | keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="*", choices=DATASETS, default=list(DATASETS))
    rows = pd.concat(map(compare_figures, parser.parse_args().datasets))
    print(rows.to_string(float_format="{:.7g}".format))
    print(f"{(rows.matches != 'NO').sum()} of {len(rows)} match (goal: all)")
    for title, results in (
        (
            "Hillstrom, women's e-mail (goal: womens or mens, validated)",
            analyse_hillstrom(bootstraps=10),
        ),
        ("International Stroke Trial, aspirin (nothing expected)", analyse_aspirin(bootstraps=10)),
    ):
        print(f"\n{title}\n{results['summary'].verdict[0]}")
        tests = results["score_tests"][["method", "terms", "p_value", "is_validated"]]
        print(tests.to_string(index=False))
        terms = results["score_terms"].query("method == 'orthogonal'")
        if len(terms):
            print(terms[["term", "coefficient", "selection_share"]].to_string(index=False))


if __name__ == "__main__":
    main()
