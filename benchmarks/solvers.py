"""The CPU time of our Cox and GLM fits beside statsmodels': python -m benchmarks.solvers"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from evimart.responders.scoring.modification import fit_modification
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.hazard_ratio import estimate_hazard_ratio
from evimart.stats.pseudo_outcomes import PseudoOutcomes
from evimart.stats.survival import SurvivalData
from evimart.stats.weighting import fit_logistic_propensity
from tests.responders.studies import simulate_known_truth


def compare(title: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    """Print both fits' CPU time, and the difference between the numbers that they return."""
    seconds, values = [], []
    for fit in ours, theirs:
        start = time.process_time()
        values.append(fit())
        seconds.append(time.process_time() - start)
    print(
        f"{title}: evimart {seconds[0]:.3f} s, statsmodels {seconds[1]:.2f} s, ratio "
        f"{seconds[1] / seconds[0]:.0f}; results differ by {abs(values[0] - values[1]):.0e}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=30_000)
    parser.add_argument("--variables", type=int, default=300)
    options = parser.parse_args()
    table, _ = simulate_known_truth("paper", 0, options.patients, options.variables)
    x, treated = table.filter(like="x").to_numpy(float), table.treated.to_numpy() == 1
    success, ones, rows = table.success.to_numpy(float), np.ones(len(x)), np.arange(len(x))
    days = np.where(success, 365, np.random.default_rng(0).integers(1, 366, len(x))) * 1.0
    data = SurvivalData.from_times(days, success == 0, treated)
    outcomes = PseudoOutcomes.from_weights(treated, success, ones)
    products = sm.add_constant(np.column_stack([treated, x[:, 0], treated * x[:, 0]]))
    binomial = sm.families.Binomial()

    def fit_interaction() -> float:
        model = fit_modification(outcomes, x[:, 0], "odds_ratio")
        assert model
        return model.slope.std_error

    print(f"{len(x):,} patients and {x.shape[1]} covariates, on one thread")
    with threadpool_limits(1):
        estimate_hazard_ratio(data, "efron")  # loads the modules that it imports lazily
        compare(
            "Cox model on the arm",
            lambda: estimate_hazard_ratio(data, "efron", is_weighted=False).value,
            lambda: (
                sm.PHReg(days, treated[:, None] * 1.0, 1 - success, ties="efron").fit().params[0]
            ),
        )
        compare(
            "Treatment by score, with a sandwich error",
            fit_interaction,
            lambda: sm.GLM(success, products, binomial).fit(cov_type="HC0").bse[-1],
        )
        compare(
            "Logistic propensity",
            lambda: fit_logistic_propensity(DesignMatrix.from_columns(x.T, rows), treated, ones)[0],
            lambda: sm.GLM(treated, sm.add_constant(x), binomial).fit().fittedvalues[0],
        )


if __name__ == "__main__":
    main()
