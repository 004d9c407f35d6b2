"""The scale on which an effect is printed and plotted."""

from dataclasses import dataclass

from evimart.results.rows import Row
from evimart.results.views.formatting import format_interval, format_number, format_percent


@dataclass(frozen=True)
class EffectScale:
    """Describe an effect measure.

    Args:
        label: The measure's name.
        is_ratio: Whether no effect is 1, on a log axis.
        is_share: Whether it is a difference of proportions, shown in percentage points.
        direction: 1 if a higher value favours the treated arm, -1 if a lower one, 0 if unknown.
    """

    label: str
    is_ratio: bool
    is_share: bool
    direction: int
    treated_label: str

    @property
    def null_value(self) -> float:
        return float(self.is_ratio)

    @property
    def title(self) -> str:
        return f"{self.label}, percentage points" if self.is_share else self.label

    def format_effect(self, effect: Row) -> str:
        limits = effect.ci_low, effect.ci_high
        return format_interval(effect.estimate, *limits, is_share=self.is_share)

    def format_value(self, value: float | None) -> str:
        return format_interval(value, None, None, is_share=self.is_share)


def get_scale(summary: Row, row: Row | None = None) -> EffectScale:
    """Return the scale of the study's effect on success, or of `row` if it has its own measure."""
    measure = (row or summary).get("measure", summary.measure)
    is_binary = summary.outcome_kind == "binary"
    label = summary.measure_label
    if is_binary:
        labels = {"odds_ratio": "Odds ratio of success", "ratio": "Ratio of success"}
        label = labels.get(measure, "Difference in success")
    elif measure != summary.measure:
        label = "Difference of means"
    is_ratio = measure != "difference"
    return EffectScale(
        label, is_ratio, is_binary and not is_ratio, summary.direction, summary.treated_label
    )


def get_gain_scale(summary: Row) -> EffectScale:
    """Return the scale of an absolute gain, for which higher is always better."""
    return EffectScale("Gain", False, summary.outcome_kind == "binary", 1, summary.treated_label)


def format_score(summary: Row, test: Row, score: float) -> str:
    """Format a value of the score of `test`. That of `benefit` is a gain."""
    if test.method == "benefit" and summary.outcome_kind == "binary":
        return f"{get_gain_scale(summary).format_value(score)} percentage points"
    return format_number(score)


def format_outcome(summary: Row, mean: float | None) -> str:
    return format_percent(mean, 1) if summary.outcome_kind == "binary" else format_number(mean)


def get_arm_labels(summary: Row) -> tuple[str, str]:
    return summary.treated_label, summary.comparator_label


def get_time_label(summary: Row) -> str:
    """Return the unit of time or, if it is unknown, the name of the time column."""
    return summary.get("time_unit", "").capitalize() or summary.time_label
