"""The protocol, attrition, baseline covariates and data quality."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.results.queries import patients
from evimart.results.queries.study import load_study
from evimart.results.views import protocol
from evimart.results.views.cohort import build_attrition_figure, describe_look_ahead
from evimart.results.views.formatting import pluralize
from evimart.results.views.table_one import build_numeric_table, filter_covariates

results = state.get_results()
study = load_study(results)
summary = study.summary


@st.fragment
def show_table_one() -> None:
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        view = ui.choose_option("Compare", ["By arm", "Training against test"], "table 1 view")
    query = right.text_input(
        "Find a covariate", placeholder="age", key="covariate query", persist_state="session"
    )
    balance = filter_covariates(study.balance, query)
    table = build_numeric_table(summary, balance, is_by_arm=view == "By arm")
    columns = {
        name: st.column_config.NumberColumn(format="%,d" if name.endswith(", n") else "%.2f")
        for name in table.columns[1:]
    }
    width = min(7 * max(map(len, ["Covariate", *table.Covariate])) + 20, 380)
    columns["Covariate"] = st.column_config.TextColumn(width=width, pinned=True)
    ui.show_grid(table, column_config=columns)
    ui.show_note(f"{len(balance):,} of {pluralize(summary.covariates, 'covariate')}.")


def show_claims_quality() -> None:
    ui.show_table(
        [
            {"Rows of": total.content.capitalize(), "Read": f"{total.read_count:,}"}
            | {"Used": f"{total.used_count:,}"}
            for total in patients.fetch_row_totals(results)
        ]
    )
    ui.show_table(
        [
            {"Rows of": finding.content.capitalize(), "Action": finding.status.capitalize()}
            | {"Reason": finding.reason, "Rows": f"{finding.row_count:,}"}
            for finding in patients.fetch_quality_findings(results)
        ],
        text_columns=3,
    )
    if drugs := patients.fetch_unmatched_drugs(results):
        ui.show_notice("These names resemble study drugs but were not counted. Check the design.")
        ui.show_table(
            [
                {"Name": drug.drug_name, "Resembles": drug.looks_like}
                | {"Ignored on purpose": "Yes" if drug.is_ignored else "No"}
                | {"Claims": f"{drug.row_count:,}"}
                for drug in drugs
            ],
            text_columns=3,
        )


def show_missing_values() -> None:
    variables = [row for row in results.get_rows("responders.variables") if row.missing]
    if not variables:
        ui.show_note("No covariate has a missing value.")
        return
    ui.show_note("No patient is dropped for a missing covariate.")
    variables.sort(key=lambda row: -row.missing)
    ui.show_table([{"Variable": row.label, "Missing": f"{row.missing:,}"} for row in variables])


unknown = {"Missing outcomes": summary.missing_outcomes, "Censored": summary.censored_patients}
ui.show_header(
    "Cohort",
    f"The cohort holds {summary.patients:,} of {pluralize(study.attrition[0].patients, 'patient')}"
    f" ({summary.treated_label}: {summary.treated_patients:,}; "
    f"{summary.comparator_label}: {summary.comparator_patients:,}).",
    summary.why_not_fitted or " ".join(f"{name}: {n:,}." for name, n in unknown.items() if n),
)
ui.show_section("Attrition")
ui.show_notice(describe_look_ahead(study.attrition))
ui.show_blocks([build_attrition_figure(study.attrition)])

if len(study.balance):
    ui.show_section("Table 1", "SMD is the standardised mean difference; within 0.1 is balanced.")
    show_table_one()

ui.show_blocks(protocol.build_protocol_blocks(results, study))
ui.show_blocks(protocol.build_code_list_blocks(results, has_counts=True))
ui.show_section("Data quality")
if results.has_table("responders.data_quality"):
    show_claims_quality()
show_missing_values()
