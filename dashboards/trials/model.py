"""The model's performance on labelled searches that it was not fitted on."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.results.charts.model import draw_confidence, draw_reliability
from evimart.results.queries.search import fetch_model_calibration
from evimart.results.views.formatting import format_percent

MODELS = {"default": "Our model", "aggregator": "The paper's model, refitted"}
MEASURES = {
    "link_f1": "Link F1",
    "link_precision": "Link precision",
    "split": "Split",
    "purity": "Purity",
    "cluster_f1": "Cluster F1",
    "balanced_pair_f1": "Balanced pair F1",
}

results = state.get_results()
rows = results.get_rows("trials.model_performance")
rows.sort(key=lambda row: (row.searches, row.model != "default"))
if not rows:
    ui.show_header("Model", "This model has no evaluation: it was fitted on a single search.")
    st.stop()

used_model = "aggregator" if results.get_settings("trials")["model"] == "aggregator" else "default"
overall = next(row for row in rows if row.model == used_model and row.searches == "all")
ui.show_header(
    "Model",
    f"On searches that it had not seen, the model joined {format_percent(1 - overall.split)} "
    f"of the pairs that report one trial, and {format_percent(overall.link_precision)} "
    "of its links were correct.",
    "The figures come from labelled searches, with registry numbers hidden, not from your search. "
    f"Labelled data: {overall.fitted_on}",
)

ui.show_section(
    "Grouping",
    "Split is the share of same-trial pairs left apart; lower is better. Purity is the share of "
    "articles that belong to their group's main trial. Link precision is the share of joined pairs "
    "that are right. Link F1 balances split against precision, and cluster F1 against purity.",
)
ui.show_table(
    [
        {"Searches": row.searches.capitalize(), "Model": MODELS[row.model]}
        | {"Articles": f"{row.articles:,}"}
        | {name: f"{getattr(row, column):.2f}" for column, name in MEASURES.items()}
        for row in rows
    ],
    text_columns=2,
)

ui.show_section("Pairs")
model = st.segmented_control(
    "Model",
    MODELS,
    format_func=MODELS.__getitem__,
    default=used_model,
    required=True,
    key="linkage model",
    persist_state="session",
    label_visibility="collapsed",
)
deciles = fetch_model_calibration(results, model)
for column, draw in zip(
    st.columns(2, gap="large"), (draw_confidence, draw_reliability), strict=True
):
    with column:
        ui.show_chart(draw(deciles))
