"""Overlap, weights, covariate balance and negative controls."""

from evimart.dashboard import state, ui
from evimart.results.queries.study import load_study
from evimart.results.views import study as study_views
from evimart.results.views.blocks import Block, Columns, Heading, Text
from evimart.results.views.estimates import build_control_blocks
from evimart.results.views.formatting import (
    format_identifier,
    format_interval,
    format_p_value,
    pluralize,
)

study = load_study(state.get_results())
summary = study.summary
ui.stop_unless_fitted("Diagnostics", summary)

lead = study_views.NO_COVARIATES
if summary.covariates:
    lead = (
        f"After weighting, the arms are balanced on {study.balance.is_balanced.sum():,} of "
        f"{pluralize(len(study.balance), 'covariate')}."
    )
ui.show_header("Diagnostics", lead, summary.gates_verdict)
ui.show_blocks(study_views.build_diagnostic_results(study))

if summary.covariates:
    histograms: list[list[Block]] = [
        [Heading(title), study_views.build_histogram_figure(study, quantity)]
        for title, quantity in (("Overlap", "propensity"), ("Weights", "weight"))
    ]
    note = Text("The Cohort page lists every covariate.")
    ui.show_blocks(
        [Columns(histograms), Heading("Balance"), study_views.build_balance_figure(study), note]
    )

if controls := build_control_blocks(summary, study.estimates, study.analyses, has_counts=True):
    ui.show_blocks(controls)
elif study.negative_controls:
    ui.show_section("Negative controls", "The treatment should not change these outcomes.")
    ui.show_table(
        [
            {"Outcome": row.outcome, "Measure": format_identifier(row.measure)}
            | {"Effect (95% CI)": format_interval(row.estimate, row.ci_low, row.ci_high)}
            | {"p-value": format_p_value(row.p_value)}
            for row in study.negative_controls
        ],
        text_columns=2,
    )
