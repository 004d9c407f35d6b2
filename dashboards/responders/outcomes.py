"""Every outcome, subgroup and sensitivity analysis."""

from evimart.dashboard import state, ui
from evimart.results.queries.study import load_study
from evimart.results.views import estimates

study = load_study(state.get_results())
summary = study.summary
ui.stop_unless_fitted("Outcomes", summary)
ui.show_header(
    "Outcomes",
    f"Each outcome, subgroup and sensitivity analysis: {summary.treated_label} against "
    f"{summary.comparator_label}.",
    "Measures are of the event, not of success. " * (summary.outcome_kind == "binary")
    + "Confidence intervals are not adjusted for multiplicity.",
)
measures = {estimates.get_measure_label(m): m for m in estimates.list_measures(study.estimates)}
if measures:
    measure = measures[ui.choose_option("Measure", list(measures), "measure")]
    ui.show_blocks(
        estimates.build_outcome_blocks(summary, study.estimates, measure, has_counts=True)
    )
ui.show_blocks(estimates.build_rate_blocks(summary, study.estimates))
ui.show_blocks(estimates.build_analysis_blocks(study.analyses))
