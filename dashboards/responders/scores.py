"""The scores' terms, and their validation."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.dashboard.score_picker import choose_score
from evimart.results.charts.effects import draw_calibration
from evimart.results.charts.style import LINE_COLORS
from evimart.results.queries.scores import list_score_tests, list_terms
from evimart.results.queries.study import load_study
from evimart.results.views import benefit, scores
from evimart.results.views.blocks import Cards, Columns, Figure
from evimart.results.views.curves import build_survival_blocks
from evimart.results.views.formatting import format_percent
from evimart.results.views.scale import format_score, get_scale

results = state.get_results()
study = load_study(results)
summary = study.summary
ui.stop_unless_fitted("Scores", summary)
header = st.container()
score = choose_score(results)
with header:
    ui.show_header("Scores", score.test.verdict, scores.describe_validation(summary, score.test))
ui.show_blocks(scores.build_terms_blocks(score))


@st.fragment
def show_percentiles() -> None:
    left, right = st.columns(2, gap="large")
    percent = left.slider(
        "Percent of the test set at each end",
        *(1, 100, 20),
        format="%d%%",
        key="end percent",
        persist_state="session",
    )
    plotted = {point.term for point in score.percentiles}
    single_terms = list(dict.fromkeys(t.label for t in score.terms if t.label in plotted))
    if single_terms:
        single_terms = right.multiselect(
            "Single terms",
            single_terms,
            single_terms[:2],
            max_selections=len(LINE_COLORS),
            key=f"single terms {score.test.method}",
            persist_state="session",
        )
    cards = [
        scores.build_group_card(
            summary,
            end,
            f"{end.side.capitalize()} {format_percent(end.share)}: {end.patients:,} patients with "
            f"a score of {format_score(summary, score.test, end.cutoff)} "
            f"or {'more' if end.side == 'top' else 'less'}",
        )
        for end in score.percentiles
        if end.term is None and end.percent == percent
    ]
    figures = scores.build_percentile_figures(summary, score, single_terms, percent)
    ui.show_blocks([Cards(cards), figures])
    ui.show_note(scores.describe_cutoff(summary, score.test))


def show_calibration() -> None:
    chart = draw_calibration(get_scale(summary, score.test), score.calibration)
    table = scores.build_groups_table(summary, score.groups, has_counts=True)
    ui.show_blocks([Columns([[Figure("calibration", "Calibration", chart)], [table]])])


def show_baseline_risk() -> None:
    ui.show_blocks(benefit.build_risk_quarter_blocks(summary, study.risk_quarters, has_counts=True))


def show_lookup_table() -> None:
    ui.show_blocks(benefit.build_lookup_blocks(summary, score.lookup_cells))


def show_survival() -> None:
    ui.show_blocks(build_survival_blocks(summary, score.curves, is_masked=False))


def show_comparison() -> None:
    tests = list_score_tests(results)
    terms = {test.method: list_terms(results, test.method) for test in tests}
    ui.show_blocks(scores.build_comparison_blocks(tests, terms))


views = {
    "Effect by score": show_percentiles if score.terms and score.percentiles else None,
    "Baseline risk": show_baseline_risk if study.risk_quarters else None,
    "Look-up table": show_lookup_table if score.lookup_cells and score.test.is_validated else None,
    "Time to event": show_survival if score.terms and len(score.curves) else None,
    "Calibration": show_calibration if score.terms and score.calibration else None,
    "Methods compared": show_comparison,
}
ui.show_tabs({name: show for name, show in views.items() if show}, "score view")
