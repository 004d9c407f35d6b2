"""One patient's fills, eras, index date and outcome."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.results.charts.cohort import draw_timeline
from evimart.results.queries.patients import fetch_timeline, find_patient
from evimart.results.queries.study import get_summary

results = state.get_results()
summary = get_summary(results)
if not summary.patients:
    ui.stop_unless_fitted("One patient", summary)

header = st.container()
left, right = st.columns(2)
number = left.number_input(
    "Step through the cohort", 1, summary.patients, key="patient number", persist_state="session"
)
patient_id = right.text_input("Or give a patient's id", key="patient id", persist_state="session")
patient = find_patient(results, patient_id.strip(), number - 1)
if not patient:
    with header:
        ui.show_header("One patient", f"The cohort has no patient {patient_id}.")
    st.stop()

events = fetch_timeline(results, patient.patient_id).fillna({"drug": ""})
details = events.get("detail", events.drug.str[:0]).fillna("")
arm = summary.treated_label if patient.treated else summary.comparator_label
drug = arm if arm.casefold() == patient.index_drug else f"{patient.index_drug} ({arm})"
ending = "had the outcome event on" if patient.is_event else "was event-free through"
ending = "died on" if patient.get("is_death") else ending
cause = "; ".join(filter(None, details[events.kind.isin(["outcome", "censored"])]))
with header:
    ui.show_header(
        "One patient",
        f"Patient {patient.patient_id} began {drug} on {patient.index_date}, "
        f"and {ending} day {patient.days_to_event:,}{f' ({cause})' if cause else ''}.",
        f"Success: {summary.outcome_label}. Bars are drug eras, and ticks are fills. "
        "This page shows patient data.",
    )

ui.show_chart(draw_timeline(summary, events))
ui.show_table(
    [
        {"Event": event.kind.capitalize(), "Detail": detail or event.drug, "Dates": event.dates}
        | {"Day": f"{event.start_day:,}"}
        for event, detail in zip(events.itertuples(), details, strict=True)
    ],
    text_columns=3,
)
