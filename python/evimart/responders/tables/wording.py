"""A study's findings in plain sentences."""

from evimart.responders.patients.prepared import Patients
from evimart.responders.study import Study
from evimart.stats.estimates import Effect
from evimart.stats.pseudo_outcomes import PseudoOutcomes

_ESTIMANDS = {
    "everyone": "everyone in the cohort",
    "treated": "the treated patients",
    "overlap": "the overlap population, who could have had either treatment",
}
_DEATH_RULES = {
    "composite": "A death counts as a failure.",
    "competing": "A death without the event is not a failure, so read the risks beside mortality.",
    "censor": "Deaths are censored, so the risks are those if nobody could die.",
}


def get_measure_label(study: Study) -> str:
    if study.measure == "odds_ratio":
        return "Odds ratio"
    if study.is_numeric:
        return f"{study.measure.capitalize()} of means"
    return f"{study.measure.capitalize()} of the probabilities of success"


def get_estimand_label(study: Study) -> str:
    population = _ESTIMANDS[study.estimand]
    if study.adjustment == "matched" and study.estimand == "overlap":
        population = "the patients of either arm"
    label = f"The average effect in {population}"
    if study.trim:
        label += f" with a propensity between {study.trim:g} and {1 - study.trim:g}"
    if study.adjustment == "matched":
        label += " who have a match"
    return label


def get_failure_label(patients: Patients, study: Study) -> str:
    """Return what counts as failure under the death strategy, such as "stroke or death"."""
    event = patients.labels.event
    if patients.is_death is None or study.death_strategy != "composite" or event == "death":
        return event
    if not patients.is_event.any():
        return "death"
    return event if event == "failure" else f"{event} or death"


def write_effect_verdict(outcomes: PseudoOutcomes, patients: Patients, study: Study) -> str:
    """State each arm's risk or mean and their difference. A ratio's direction is easily misread."""
    labels = patients.labels
    effect = (outcomes if study.is_numeric else outcomes.invert()).estimate_effect("difference")
    if effect.missing_reason:
        return write_missing_verdict(effect.missing_reason)
    if study.is_numeric:
        treated, comparator, difference, low, high = map(_format_number, _list_figures(effect))
        figures = f"the mean was {treated} against {comparator} (difference {difference}"
    else:
        treated, comparator, difference, low, high = _format_percentages(_list_figures(effect))
        risk = " ".join(filter(None, [get_failure_label(patients, study), labels.horizon]))
        figures = (
            f"the risk of {risk} was {treated}% against {comparator}% "
            f"(difference {difference} percentage points"
        )
    figures += f", 95% confidence interval {low} to {high})."
    if not effect.p_value < 0.05:
        return f"No clear difference between {labels.treated} and {labels.comparator}: {figures}"
    benefit = effect.value * (study.direction if study.is_numeric else -1)
    how = "better" if benefit > 0 else "worse"
    return f"Patients did {how} on {labels.treated} than on {labels.comparator}: {figures}"


def write_missing_verdict(reason: str) -> str:
    return f"The effect could not be estimated. {reason}"


def write_death_rule(patients: Patients, study: Study) -> str | None:
    """State how deaths were analysed, or that the source has none."""
    if patients.is_death is not None:
        return _DEATH_RULES[study.death_strategy]
    if not study.table:
        return (
            "The source records no deaths: a patient who died counts as censored or event-free, "
            "so an effect on mortality would go unseen."
        )
    return None


def _list_figures(effect: Effect) -> list[float]:
    return [effect.treated_mean, effect.comparator_mean, effect.value, *effect.interval]


def _format_percentages(figures: list[float]) -> list[str]:
    """Format two risks and further shares, with a second decimal if the risks are below 1%."""
    risks = [min(max(risk, 0), 1) for risk in figures[:2]]  # a doubly robust mean is unbounded
    decimals = 1 if max(risks) >= 0.01 else 2 if max(risks) >= 0.001 else 3
    return [f"{100 * figure:z.{decimals}f}" for figure in (*risks, *figures[2:])]


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
