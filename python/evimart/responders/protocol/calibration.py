"""Calibrating ratios against the negative controls of the same analysis and subgroup."""

from dataclasses import asdict

from evimart.responders.protocol.comparisons import NEGATIVE_CONTROL, OutcomeKey
from evimart.responders.protocol.measures import Comparison
from evimart.responders.tables.rows import Row
from evimart.stats.empirical_null import fit_empirical_null
from evimart.stats.estimates import Estimate

MAX_SYSTEMATIC_ERROR = 0.1
SIGNIFICANCE_LEVEL = 0.01


class Calibrator:
    """Fits a null to each ratio. A difference has none, since it scales with its outcome's risk."""

    def __init__(self, comparisons: dict[OutcomeKey, Comparison]) -> None:
        self._controls = {
            measure: {
                key: comparison.estimates[measure]
                for key, comparison in comparisons.items()
                if key.role == NEGATIVE_CONTROL and measure in comparison.estimates
            }
            for measure in ("hazard_ratio", "risk_ratio")
        }
        self._nulls = {
            measure: null
            for measure, controls in self._controls.items()
            if (null := fit_empirical_null(list(controls.values())))
        }

    def describe_null(self) -> Row:
        """Describe the null of the hazard ratios, or else of the risk ratios."""
        for measure, null in self._nulls.items():
            error = null.expected_absolute_error
            is_material = error > MAX_SYSTEMATIC_ERROR and null.p_value < SIGNIFICANCE_LEVEL
            return {
                "null_measure": measure,
                "control_count": null.control_count,
                "null_mean": null.mean,
                "null_sd": null.deviation,
                "systematic_error": error,
                "systematic_error_p_value": null.p_value,
                "has_systematic_error": is_material,
            }
        return {}

    def calibrate(self, key: OutcomeKey, measure: str, estimate: Estimate) -> Row:
        """Return the calibrated columns. A negative control is left out of its own null."""
        if not (estimate.is_ratio and estimate.std_error > 0):
            return {}
        # A patient table's controls have no time, so their risk ratios calibrate a hazard ratio.
        source = measure if self._controls[measure] else "risk_ratio"
        null = self._nulls.get(source)
        if null and key.role == NEGATIVE_CONTROL:
            null = fit_empirical_null([e for k, e in self._controls[source].items() if k != key])
        values = asdict(null.calibrate(estimate)) if null else {}
        return {f"calibrated_{name}": value for name, value in values.items()}
