"""A study's follow-up, adjustment and estimators in sentences, from the settings that it had."""

import re
from collections.abc import Mapping

from evimart.results.rows import Row
from evimart.results.views.formatting import pluralize
from evimart.results.views.scale import get_scale
lazy from evimart.stats.matching import choose_stratum_count

type Settings = Mapping[str, str | None]

_RIDGE_MODEL = "The propensity score came from a ridge logistic model on {covariates}."
_PROPENSITY_MODELS = {
    "robust": (
        "The propensity score and the outcome were modelled on {covariates}, with cross-fitting, "
        "by a stack of a penalised regression and boosted trees."
    ),
    "plain": "The propensity score came from an unpenalised logistic model on {covariates}.",
    "matched": _RIDGE_MODEL,
    "stratified": _RIDGE_MODEL,
    "paper": (
        "Of {covariates}, {screened:,} passed a screen for variation, association with the outcome "
        "and collinearity. The propensity score came from a logistic model on those."
    ),
}
_WEIGHTS = {
    "everyone": "stabilised inverse probability of treatment weights",
    "treated": "standardised mortality ratio weights",
    "overlap": "overlap weights",
}
_DEATH_STRATEGIES = {
    "composite": "Death counted as failure (a composite outcome).",
    "competing": "Death was a competing event.",
    "censor": "Follow-up was censored at death.",
}


def describe_follow_up(summary: Row, strategy: str) -> str:
    """Describe `strategy`, as `analyses.follow_up` names it, with the horizon and deaths."""
    sentences = []
    if match := re.fullmatch(r"on_treatment_(\d+)(_past_switch)?", strategy):
        sentences.append(
            "Follow-up was on treatment: it was censored at discontinuation, after a grace period "
            f"of {pluralize(int(match[1]), 'day')}, {'but not' if match[2] else 'or'} at a fill "
            "of the other arm's drug."
        )
    elif strategy:
        sentences.append("Follow-up was by intention to treat, whatever the later treatment.")
    if summary.horizon:
        horizon = summary.get("horizon_label", f"at {summary.horizon:,g} ({summary.time_label})")
        sentences.append(f"The outcome was assessed {horizon}.")
    if summary.get("has_deaths"):
        sentences.append(_DEATH_STRATEGIES[summary.death_strategy])
    elif summary.get("death_verdict"):
        sentences.append("The source records no deaths.")
    return " ".join(sentences)


def describe_adjustment(summary: Row, settings: Settings) -> str:
    covariates, sentences = pluralize(summary.covariates, "covariate"), []
    probability = summary.get("treatment_probability")
    if probability:
        sentences.append(f"Treatment was randomised with a known probability of {probability:g}.")
    if not summary.covariates:
        return " ".join([*sentences, "No covariates were given, so the comparison is crude."])
    if settings.get("hdps") not in (None, "0"):
        sentences.append(
            f"Up to {int(str(settings['hdps'])):,} empirical covariates were selected by their "
            "potential for bias, as in the high-dimensional propensity score."
        )
    if probability:
        sentences.append(f"Weights balanced the outcomes that were predicted from {covariates}.")
    else:
        model = _PROPENSITY_MODELS[summary.adjustment]
        sentences.append(model.format(covariates=covariates, screened=summary.screened_covariates))
        if trim := summary.get("trim"):
            sentences.append(
                f"Patients with a score outside {trim:g} to {1 - trim:g} were trimmed."
            )
        sentences.append(_describe_weights(summary, settings))
    if summary.estimator == "doubly_robust":
        return " ".join([*sentences, "The estimator was doubly robust (augmented weighting)."])
    return " ".join([*sentences, "Standard errors were robust, with the weights taken as fixed."])


def _describe_weights(summary: Row, settings: Settings) -> str:
    if summary.adjustment == "matched":
        ratio = int(str(settings["match_ratio"]))
        matches = (
            "1:1" if ratio == 1 else f"to up to {ratio} comparators each, who shared a weight,"
        )
        reuse = "Matching was then repeated for unmatched treated patients, reusing comparators. "
        return (
            f"Treated patients were matched {matches} by nearest neighbour without replacement, "
            f"within a caliper of {float(str(settings['caliper'])):g} standard deviations of its "
            f"logit. {reuse * (summary.estimand == 'treated')}Unmatched patients were excluded, "
            "and estimates ignored the pairing."
        )
    if summary.adjustment == "stratified":
        smaller_arm = min(summary.get(f"{arm}_patients", 0) for arm in ("treated", "comparator"))
        count = settings["strata"] or choose_stratum_count(smaller_arm)
        return (
            f"Patients were divided into {count} quantile strata of it, "
            "and each arm was standardised to the strata of the target population."
        )
    calibration = ", calibrated to balance the covariates' means" * (summary.adjustment == "robust")
    return f"The arms were compared under {_WEIGHTS[summary.estimand]}{calibration}."


def describe_estimation(summary: Row, settings: Settings, strategy: str) -> str:
    """Describe the effect measure, unknown outcomes and the models of time to event."""
    measure = f"the {get_scale(summary).label.lower()}"
    if summary.outcome_kind == "binary" and summary.measure != "difference":
        measure = f"the risk difference and {measure}"
    sentences = [f"{summary.estimand_label} is reported as {measure}, with 95% confidence limits."]
    has_hazard_models = hasattr(summary, "death_strategy")  # version 0.2.0 had none
    if summary.censored_patients and has_hazard_models:
        sentences.append(
            "Censoring before the horizon was handled by inverse probability of censoring "
            "weighting"
            + ", with a separate model of discontinuation" * strategy.startswith("on_treatment")
            + ", augmented by models of the cause-specific hazards."
        )
    if summary.missing_outcomes or (summary.censored_patients and not has_hazard_models):
        sentences.append("Unknown outcomes were handled by inverse probability weighting.")
    if summary.time_label:
        weighted = "weighted " * bool(summary.covariates)
        models = "Kaplan-Meier curves and Cox models"
        if summary.get("has_deaths") and summary.death_strategy == "competing":
            models = "Aalen-Johansen curves and cause-specific Cox models"
        sentences.append(
            f"Time to the event was described by {weighted}{models}, with "
            f"{str(settings['ties']).capitalize()}'s method for ties."
        )
        is_standardised = has_hazard_models and summary.adjustment not in ("plain", "paper")
        if is_standardised and summary.covariates and summary.censored_patients:
            sentences.append("Their hazards were standardised to the risk sets without censoring.")
        if summary.get("has_deaths"):
            sentences.append("Each cause's cumulative incidence was the Aalen-Johansen estimate.")
    return " ".join(sentences)
