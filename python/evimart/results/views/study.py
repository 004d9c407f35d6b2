"""A study's average effect and its diagnostics."""

from evimart.results.charts.cohort import draw_histogram, draw_love_plot
from evimart.results.charts.effects import draw_forest, is_plottable
from evimart.results.queries.study import StudyData
from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Card, Cards, Figure, Heading, Table, Text
from evimart.results.views.formatting import (
    format_count,
    format_number,
    format_p_value,
    format_percentage_points,
)
from evimart.results.views.scale import format_outcome, get_arm_labels, get_scale

DIAGNOSTICS_SCOPE = (
    "The diagnostics cover only what was measured. They can't detect unmeasured confounding, "
    "misclassified exposures or outcomes, or selection into the data."
)
NO_COVARIATES = (
    "The study has no covariates, so the arms were compared as they are. Unless treatment was "
    "randomised, the comparison may be confounded."
)


def build_verdict_cards(study: StudyData) -> Cards:
    summary, headline = study.summary, study.headline
    sizes = summary.treated_patients, summary.comparator_patients
    arms = [f"{a}: {format_count(n)}" for a, n in zip(get_arm_labels(summary), sizes, strict=True)]
    primary = [row for row in study.analyses if (row.analysis, row.subgroup) == ("primary", "all")]
    if summary.adjustment == "matched" and primary:
        counts = (primary[0].get(f"{arm}_patients") for arm in ("treated", "comparator"))
        arms.append(f"Matched: {' and '.join(map(format_count, counts))}")
    cards = [Card("Patients", format_count(summary.patients), bullets=arms)]
    if headline and headline.estimate is not None:
        cards.append(_build_outcome_card(summary, headline))
    if summary.is_fitted:
        passed_count = sum(diagnostic.is_passed for diagnostic in study.diagnostics)
        cards += [
            Card(
                "Diagnostics",
                f"{passed_count} of {len(study.diagnostics)} passed",
                tone="good" if summary.passes_gates else "bad",
                bullets=[
                    f"Failed: {diagnostic.label}"
                    for diagnostic in study.diagnostics
                    if not diagnostic.is_passed
                ],
                detail="They can't detect unmeasured confounding.",
            ),
            Card(
                "Score",
                "Validated" if summary.is_validated else "Not validated",
                summary.score_verdict,
                "good" if summary.is_validated else "bad",
            ),
        ]
    return Cards(cards)


def _build_outcome_card(summary: Row, headline: Row) -> Card:
    """Show each arm's risk or mean. A ratio of success would oppose the hazard ratio."""
    means, label = [headline.treated_mean, headline.comparator_mean], "Mean outcome"
    if summary.outcome_kind == "binary":
        means = [min(max(1 - mean, 0), 1) for mean in means]
        label = (
            f"Risk of {summary.get('event_label', 'failure')} {summary.get('horizon_label', '')}"
        )
    return Card(
        f"{label.strip()}, {'adjusted' if summary.covariates else 'crude'}",
        " vs ".join(format_outcome(summary, mean) for mean in means),
        " vs ".join(get_arm_labels(summary)),
    )


def label_estimates(summary: Row, effects: list[Row]) -> dict[str, Row]:
    """Key `effects` by estimator. With no covariates, none is labelled as adjusted."""
    if summary.covariates:
        return {effect.estimator_label: effect for effect in effects}
    headlines = [effect for effect in effects if effect.get("is_headline")]
    return {"Crude": (headlines or effects)[0]} if effects else {}


def build_effect_blocks(study: StudyData) -> list[Block]:
    summary, scale = study.summary, get_scale(study.summary)
    effects = label_estimates(summary, study.effects)
    quantity = "Success" if summary.outcome_kind == "binary" else "Mean"
    rows = [
        {
            "Estimator": label,
            f"{quantity}, {summary.treated_label}": format_outcome(summary, effect.treated_mean),
            f"{quantity}, {summary.comparator_label}": format_outcome(
                summary, effect.comparator_mean
            ),
            f"{scale.title} (95% CI)": scale.format_effect(effect),
            "p-value": format_p_value(effect.p_value),
        }
        for label, effect in effects.items()
    ]
    blocks: list[Block] = [
        Heading("Crude and adjusted effects" if summary.covariates else "Crude effect"),
        Text(f"{summary.estimand_label}, on success: {summary.outcome_label}."),
        Text(_describe_e_value(study.headline)),
    ]
    if any(is_plottable(scale, effect) for effect in effects.values()):
        chart = draw_forest(scale, effects)
        blocks.append(Figure("effects", "Each estimate with its confidence interval", chart))
    notes = dict.fromkeys(effect.note for effect in effects.values() if effect.note)
    return [*blocks, Table(rows), *map(Text, notes)]


def _describe_e_value(headline: Row | None) -> str:
    if headline is None or headline.e_value is None:
        return ""
    sentence = (
        "To explain the estimate away, an unmeasured confounder would need a risk ratio of "
        f"{format_number(headline.e_value)} with both treatment and outcome (the E-value)"
    )
    if headline.e_value_limit == 1:
        return f"{sentence}. The confidence interval already includes no effect."
    limit = format_number(headline.e_value_limit)
    return f"{sentence}, or of {limit} to bring the confidence interval to no effect."


def describe_influence(study: StudyData) -> str:
    """Name each covariate of unknown timing on which the estimate depends."""
    if not study.influential_covariates:
        return ""
    is_share = study.summary.outcome_kind == "binary"

    def format_difference(value: float) -> str:
        # The table has the difference in success, and the verdict that in risk.
        return format_percentage_points(-value) if is_share else format_number(value)

    rows = study.influential_covariates
    changes = "; ".join(
        f"{format_difference(r.difference_without)} without {r.label}" for r in rows
    )
    return (
        f"The difference of {format_difference(rows[0].difference)}"
        f"{' percentage points' if is_share else ''} would be about {changes}, outside its "
        "confidence interval. Check that each was measured before treatment began."
    )


def build_diagnostic_results(study: StudyData) -> list[Block]:
    rows = [
        {
            "Result": "✓ Passed" if diagnostic.is_passed else "✗ Failed",
            "Diagnostic": diagnostic.label,
            "Finding": diagnostic.explanation,
        }
        for diagnostic in study.diagnostics
    ]
    return [Table(rows, 3), Text(DIAGNOSTICS_SCOPE)]


def build_histogram_figure(study: StudyData, quantity: str) -> Figure:
    chart = draw_histogram(study.summary, study.histograms, quantity)
    return Figure(quantity, f"The distribution of the {quantity} by arm", chart)


def build_balance_figure(study: StudyData) -> Figure:
    description = "Standardised mean differences before and after weighting"
    return Figure("balance", description, draw_love_plot(study.balance))
