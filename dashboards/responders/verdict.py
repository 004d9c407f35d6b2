"""The overall effect, the diagnostics, and who benefits more."""

from evimart.dashboard import state, ui
from evimart.results.queries.scores import load_score
from evimart.results.queries.study import load_study
from evimart.results.views import study as study_views
from evimart.results.views.blocks import Text
from evimart.results.views.cohort import describe_look_ahead
from evimart.results.views.risks import build_risk_blocks, build_time_to_event_blocks
from evimart.results.views.scores import build_who_benefits_blocks

results = state.get_results()
study = load_study(results)
summary = study.summary
ui.stop_unless_fitted("Verdict", summary)

warning = "" if summary.passes_gates else f" {summary.gates_verdict}"
ui.show_header(
    "Verdict",
    summary.effect_verdict + warning,
    f"{summary.name}. Success: {summary.outcome_label}.",
)
ui.show_blocks(
    [Text(summary.get("death_verdict", ""), "body" if summary.get("has_deaths") else "warn")]
)
ui.show_notice(study_views.describe_influence(study))
ui.show_notice(describe_look_ahead(study.attrition))
ui.show_notice("" if summary.covariates else study_views.NO_COVARIATES)
ui.show_blocks([study_views.build_verdict_cards(study)])

if summary.is_validated:
    ui.show_blocks(build_who_benefits_blocks(summary, load_score(results)))
else:
    ui.show_section("Who benefits more", "With no validated score, this study can't say.")

ui.show_blocks(build_risk_blocks(study) + build_time_to_event_blocks(study))
ui.show_blocks(study_views.build_effect_blocks(study))
ui.show_section("Diagnostics", "A score counts as validated only in a study that passes them all.")
ui.show_blocks(study_views.build_diagnostic_results(study))
