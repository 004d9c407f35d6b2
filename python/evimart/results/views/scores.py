"""A study's scores."""

from collections.abc import Mapping, Sequence

from evimart.results.charts.effects import draw_percentiles
from evimart.results.queries.scores import ScoreData
from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Card, Cards, Columns, Figure, Heading, Table, Text
from evimart.results.views.formatting import (
    format_interval,
    format_number,
    format_p_value,
    format_percent,
    pluralize,
)
from evimart.results.views.scale import format_score, get_scale

_END_PERCENT = 20


def describe_group_result(summary: Row, group: Row) -> str:
    if group.estimate is None:
        return "Too few patients to estimate"
    arms = {"treated": summary.treated_label, "comparator": summary.comparator_label}
    return f"Favours {arms[group.favours]}" if group.favours in arms else "No clear difference"


def build_group_card(summary: Row, group: Row, label: str, bullets: Sequence[str] = ()) -> Card:
    scale = get_scale(summary, group)
    detail = "" if group.estimate is None else f"{scale.title}: {scale.format_effect(group)}"
    return Card(label, describe_group_result(summary, group), detail, group.favours, bullets)


def build_who_benefits_blocks(summary: Row, score: ScoreData) -> list[Block]:
    """Show the fifth of patients at each end of the score, and the terms that lead there."""
    ends = {"top": ("highest", 1), "bottom": ("lowest", -1)}
    cards = []
    for group in (group for group in score.groups if group.percent == _END_PERCENT):
        end, sign = ends[group.side]
        bullets = _describe_end(score, sign)
        label = f"The {_END_PERCENT}% of patients with the {end} scores"
        label += ", and all who tie with them" if _has_ties(group) else ""
        cards.append(build_group_card(summary, group, label, bullets))
    if not cards:
        return []
    note = "Each end of the score in the test set, with the terms that move a patient there."
    return [Heading("Who benefits more"), Text(note), Cards(cards)]


def _has_ties(group: Row) -> bool:
    """Return whether tied scores make `group` over a percentage point larger than its name."""
    return 100 * group.share > group.percent + 1


def _describe_end(score: ScoreData, sign: int) -> list[str]:
    """List what moves a patient toward the highest (`sign` 1) or the lowest (-1) scores."""
    terms = [term for term in score.terms if term.component == "effect"]
    if not terms and score.lookup_cells:  # the gain varies with baseline risk alone
        cells = sorted(score.lookup_cells, key=lambda cell: cell.risk_points)
        terms, sign = score.terms, sign if cells[-1].gain >= cells[0].gain else -sign
    texts = [text for term in terms if (text := _describe_term(term, sign))]
    return texts or [f"Not: {term.label}" for term in terms]  # every term leads away from this end


def _describe_term(term: Row, sign: int) -> str | None:
    is_toward_end = sign * term.coefficient > 0
    if term.is_binary:
        return term.label if is_toward_end else None
    return f"{term.label}: {'higher' if is_toward_end else 'lower'}"


def build_groups_table(summary: Row, groups: Sequence[Row], *, has_counts: bool = False) -> Table:
    rows = []
    for group in groups:
        scale = get_scale(summary, group)
        row = {
            "Test set": group.score_group + (", with ties" if _has_ties(group) else ""),
            "Finding": describe_group_result(summary, group),
            "Arms balanced": {True: "Yes", False: "No", None: ""}[group.is_balanced],
            scale.title: scale.format_effect(group),
        }
        rows.append(row | ({"Patients": f"{group.patients:,}"} if has_counts else {}))
    return Table(rows, 3)


def build_terms_blocks(score: ScoreData) -> list[Block]:
    """Tabulate the terms on the one scale that the calculator and the cut-off use."""
    headings = {
        "risk": "Baseline risk",
        "effect": "Effect modifier" if score.has_points else "Term",
    }
    tables: list[list[Block]] = []
    for component, heading in headings.items():
        terms = [term for term in score.terms if term.component == component]
        rows = []
        for term in terms:
            row = {heading: term.label}
            if score.has_points:
                unit = "" if term.is_binary else f" per {term.points_per:g}"
                unit = " per unit" if unit == " per 1" else unit
                row[f"{component.capitalize()} points"] = f"{term.points:+d}{unit}"
            else:
                row["Coefficient"] = format_number(term.coefficient)
            if any(other.selection_share is not None for other in terms):
                row["Selection frequency"] = format_percent(term.selection_share)
            rows.append(row)
        tables += [[Table(rows)]] if rows else []
    note = f"Not named, to protect small groups: {pluralize(score.masked_term_count, 'term')}."
    return [Columns(tables), Text(note if score.masked_term_count else "")]


def describe_validation(summary: Row, test: Row) -> str:
    direction = f"A higher score means more benefit from {summary.treated_label}."
    if test.get("validation") == "external":
        return f"External validation: a frozen score, tested on all of these patients. {direction}"
    if test.get("validation") == "cross_fitting":
        return (
            f"The verdict rests on {pluralize(test.repeats, 'repeat')} of cross-fitting in all "
            f"patients; the groups and curves are of the test set. {direction}"
        )
    return f"Fitted in the training set, and validated in the test set. {direction}"


def build_percentile_figures(
    summary: Row, score: ScoreData, terms: Sequence[str] = (), percent: float | None = None
) -> Columns:
    """Plot both ends of the score, with single `terms` beside it and a line at `percent`."""
    scale = get_scale(summary, score.test)
    sides = sorted({point.side for point in score.percentiles}, reverse=True)
    charts = {s: draw_percentiles(scale, score.percentiles, s, terms, percent) for s in sides}
    description = "The effect by percentile of the score"
    return Columns([[Figure(f"percentiles {s}", description, c)] for s, c in charts.items()])


def describe_cutoff(summary: Row, test: Row) -> str:
    if test.cutoff is None:
        return "In training, no cut-off did better than treating everyone alike."
    if test.share_treated in (0, 1):
        arm = summary.treated_label if test.share_treated else summary.comparator_label
        return f"The suggested rule chooses {arm} for every patient of the test set."
    is_share = summary.outcome_kind == "binary"
    over_all, over_none = (
        format_interval(
            *(test.get(f"gain_over_treating_{policy}{end}") for end in ("", "_low", "_high")),
            is_share=is_share,
        )
        + (" percentage points" if is_share else "")
        for policy in ("all", "none")
    )
    return (
        f"The suggested rule treats at a score of {format_score(summary, test, test.cutoff)} or "
        f"more, which is {format_percent(test.share_treated)} of the test set. "
        f"It improves the {'chance of success' if is_share else 'mean outcome'} by {over_all} "
        f"over treating everyone, and by {over_none} over treating nobody."
    )


def build_comparison_blocks(tests: Sequence[Row], terms: Mapping[str, list[Row]]) -> list[Block]:
    """Compare the methods, as in the paper's Table 2. `terms` is keyed by method."""
    validation = [
        {
            "Method": test.method_label + (" (prespecified)" if test.is_recommended else ""),
            "Validation": "✓ Validated" if test.is_validated else "✗ Not validated",
            "Terms": str(test.terms),
            "p-value": format_p_value(test.p_value),
            "Calibration slope": format_interval(test.slope, test.slope_low, test.slope_high),
        }
        for test in tests
    ]
    rows: dict[str, dict[str, str]] = {}
    modifiers = {m: [term for term in terms[m] if term.component == "effect"] for m in terms}
    empty_cells = {test.method_label: "" for test in tests if modifiers[test.method]}
    for test in tests:
        for term in modifiers[test.method]:
            share = term.selection_share
            row = rows.setdefault(term.term, {"Term": term.label} | empty_cells)
            suffix = "" if share is None else f" ({format_percent(share)})"
            row[test.method_label] = format_number(term.coefficient) + suffix
    note = (
        "Each effect modifier has its coefficient and, in brackets, the share of resamples that "
        "select it. The verdict rests on the prespecified method."
    )
    return [Table(validation, 2), Text(note * bool(rows)), Table(list(rows.values()))]
