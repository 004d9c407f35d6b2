"""The diagnostics that a study must pass before any of its scores counts as validated."""

from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtri

from evimart.responders.adjustment.population import Population
from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.follow_up import FollowUp
from evimart.responders.patients.prepared import Patients
from evimart.responders.protocol.calibration import MAX_SYSTEMATIC_ERROR, SIGNIFICANCE_LEVEL
from evimart.responders.sensitivity import compute_outcome_deviation
from evimart.responders.study import Study
from evimart.responders.tables.rows import BOOLEAN, DOUBLE, INTEGER, TEXT, Row, build_from_rows
from evimart.responders.threads import limit_native_threads
from evimart.stats.balance import MAX_STANDARDISED_DIFFERENCE
from evimart.stats.estimates import Z_95
from evimart.stats.pseudo_outcomes import PseudoOutcomes
from evimart.stats.weighting import compute_effective_size, compute_preference

_MIN_EQUIPOISE = 0.2
_MIN_EFFECTIVE_SIZE = 50
_MIN_REACH = 0.05
_MIN_AT_HORIZON = 11
_MAX_MISSING_DIFFERENCE = 0.25
_MAX_DETECTABLE_RATIO = 10
_MAX_DETECTABLE_DEVIATIONS = 1
_POWER_Z = Z_95 + ndtri(0.8)

_COLUMNS = {
    "position": INTEGER,
    **dict.fromkeys(("gate", "label", "explanation"), TEXT),
    **dict.fromkeys(("value", "threshold"), DOUBLE),
    "is_passed": BOOLEAN,
}


@dataclass(frozen=True)
class Gate:
    gate: str
    label: str
    value: float
    threshold: float
    is_passed: bool
    explanation: str


@limit_native_threads()
def build_gates_table(
    fitted: FittedStudy | None, balance: pa.Table, effects: pa.Table, estimates: pa.Table
) -> pa.Table:
    """Run every diagnostic, given the tables `int_study__NAME` of the parameters' names."""
    if not fitted:
        return build_from_rows(_COLUMNS, [])
    cohort = fitted.populations["all"]
    gates = []
    if len(balance):
        gates += [_check_balance(balance.sort_by("position"), fitted), _check_equipoise(cohort)]
    gates += [
        _check_effective_size(cohort, is_adjusted=bool(len(balance))),
        _check_power(fitted.get_pseudo_outcomes("all"), fitted.study),
    ]
    if fitted.patients.follow_up:
        gates.append(_check_follow_up(fitted, fitted.patients.follow_up))
    if fitted.patients.is_missing.any():
        gates.append(_check_missing_outcomes(fitted.patients))
    estimates = estimates.filter(
        (pc.field("analysis") == "primary") & (pc.field("subgroup") == "all")
    )
    controls = effects.filter(pc.field("kind") == "negative_control")
    if not fitted.study.table:
        controls = estimates.filter(pc.field("is_control_test")).drop_columns("p_value")
        controls = controls.rename_columns({"test_p_value": "p_value"})
    if len(controls):
        gates.append(_check_negative_controls(controls.sort_by("position")))
    gates += map(
        _check_systematic_error,
        estimates.filter(pc.field("null_measure").is_valid())[:1].to_pylist(),
    )
    rows = ({"position": position} | asdict(gate) for position, gate in enumerate(gates, 1))
    return build_from_rows(_COLUMNS, rows)


def _check_balance(balance: pa.Table, fitted: FittedStudy) -> Gate:
    differences, limit = np.abs(balance["difference_after"].to_numpy()), MAX_STANDARDISED_DIFFERENCE
    if fitted.study.treatment_probability:  # allow what randomisation leaves by chance
        std_error = np.sqrt((1 / np.bincount(fitted.patients.treated)).sum())
        limit = max(limit, round(std_error * ndtri(1 - 0.005 / len(differences)), 2))
    largest = float(differences.max())
    explanation = (
        f"After weighting, the arms differ most in '{balance['label'][differences.argmax()]}', "
        f"by {largest:.3f} standard deviations; at most {limit} is allowed."
    )
    return Gate("balance", "Balance", largest, limit, largest <= limit, explanation)


def _check_equipoise(population: Population) -> Gate:
    propensity, treated = population.weights.propensity, population.treated
    share = float((np.abs(compute_preference(propensity, treated) - 0.5) <= 0.2).mean())
    explanation = (
        f"{share:.0%} of patients are in empirical equipoise (a preference score of 0.3 to 0.7); "
        f"at least {_MIN_EQUIPOISE:.0%} is needed."
    )
    if np.abs(treated - propensity).max() < 0.01:
        explanation += " Together, the covariates separate the arms completely."
    is_passed = share >= _MIN_EQUIPOISE
    return Gate("equipoise", "Equipoise", share, _MIN_EQUIPOISE, is_passed, explanation)


def _check_effective_size(population: Population, *, is_adjusted: bool) -> Gate:
    size, limit = min(map(compute_effective_size, population.weighted.mass)), _MIN_EFFECTIVE_SIZE
    subject = "The smaller effective sample size is" if is_adjusted else "The smaller arm has"
    explanation = f"{subject} {size:,.0f} patients; at least {limit} are needed."
    is_passed = round(size, 6) >= limit
    return Gate("effective_size", "Effective sample size", size, limit, is_passed, explanation)


def _check_follow_up(fitted: FittedStudy, follow_up: FollowUp) -> Gate:
    """Check that enough of each arm is followed to the horizon for its risk to be observed."""
    reach, treated = fitted.estimate_reach("all"), fitted.patients.treated
    arm = int(np.argmin(reach))
    explanation = (
        f"On {fitted.patients.labels.arms[arm]}, the probability of follow-up to the horizon is "
        f"{reach[arm]:.0%}; at least {_MIN_REACH:.0%} is needed."
    )
    is_passed = reach[arm] >= _MIN_REACH
    counts = np.bincount(treated, follow_up.time >= follow_up.horizon)
    if is_passed and ((np.array(reach) < 0.5) & (counts < _MIN_AT_HORIZON)).any():
        is_passed = False
        explanation = f"In one arm fewer than {_MIN_AT_HORIZON} patients reach the horizon."
    if not is_passed:
        explanation += " Set an earlier `horizon`."
    return Gate("follow_up", "Follow-up", reach[arm], _MIN_REACH, is_passed, explanation)


def _check_missing_outcomes(patients: Patients) -> Gate:
    """Check the arms' shares of missing outcomes. A large difference is seldom at random."""
    shares = np.bincount(patients.treated, patients.is_missing) / np.bincount(patients.treated)
    difference, limit = float(np.ptp(shares)), _MAX_MISSING_DIFFERENCE
    is_passed = difference <= limit
    verb = "differ by no more than" if is_passed else "differ by more than"
    explanation = f"The arms' shares of missing outcomes {verb} {100 * limit:.0f} points."
    return Gate("missing_outcomes", "Missing outcomes", difference, limit, is_passed, explanation)


def _check_power(outcomes: PseudoOutcomes, study: Study) -> Gate:
    """Check the smallest effect that the study would detect with 80% power."""
    if study.is_numeric:
        std_error = outcomes.estimate_effect("difference").std_error
        size = _POWER_Z * std_error / compute_outcome_deviation(outcomes)
        limit, effect = (
            _MAX_DETECTABLE_DEVIATIONS,
            f"a difference of {size:.2f} standard deviations",
        )
    else:
        size = np.exp(min(_POWER_Z * outcomes.estimate_effect("odds_ratio").std_error, 700))
        limit, effect = _MAX_DETECTABLE_RATIO, f"an odds ratio of {size:.3g}"
    explanation = f"The study could detect {effect}; at most {limit} is allowed."
    if np.isnan(size):
        explanation = "An arm has too few successes or failures for any odds ratio to be detected."
    is_passed = bool(size <= limit)
    return Gate("detectable_effect", "Detectable effect", size, limit, is_passed, explanation)


def _check_negative_controls(controls: pa.Table) -> Gate:
    """Check that no negative control shows an effect, with Bonferroni's correction."""
    limit, estimated = 0.05 / len(controls), controls.filter(pc.field("p_value").is_valid())
    p_value, explanation = np.nan, "No negative control has enough events to be estimated."
    if len(estimated):
        [control] = estimated.sort_by("p_value")[:1].to_pylist()
        p_value = control["p_value"]
        explanation = (
            f"The negative control with the clearest effect is {control['outcome']} "
            f"(p = {p_value:.2g}); a p-value below {limit:.2g} points to confounding."
        )
    is_passed = not p_value < limit
    return Gate("negative_controls", "Negative controls", p_value, limit, is_passed, explanation)


def _check_systematic_error(null: Row) -> Gate:
    """Check the negative controls' empirical null, from a row of `int_study__estimates`."""
    error, limit = null["systematic_error"], MAX_SYSTEMATIC_ERROR
    explanation = (
        f"{null['control_count']} negative controls centre on a ratio of "
        f"{np.exp(null['null_mean']):.2f}, with an expected absolute systematic error of "
        f"{error:.2f} on the log scale (p = {null['systematic_error_p_value']:.2g}); above {limit} "
        f"with a p-value below {SIGNIFICANCE_LEVEL}, read the calibrated intervals."
    )
    is_passed = not null["has_systematic_error"]
    return Gate("systematic_error", "Systematic error", error, limit, is_passed, explanation)
