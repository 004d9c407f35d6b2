"""One patient's score."""

from datetime import date

import streamlit as st

from evimart.dashboard import state, ui
from evimart.dashboard.score_picker import choose_score
from evimart.results.queries.study import get_summary
from evimart.results.rows import Row
from evimart.results.views import calculator

FLAG_VALUES = {"No": 0, "Yes": 1, "Unknown": None}


def ask_value(variable: Row) -> object:
    """Show the input of `variable`, and return its value or None if it is unknown."""
    label, key = ui.escape_markdown(variable.label), f"value of {variable.variable}"
    if variable.kind == "flag":
        default = "Yes" if variable.typical else "No"
        choice = st.segmented_control(
            label, FLAG_VALUES, default=default, required=True, key=key, persist_state="session"
        )
        return FLAG_VALUES[choice]
    # An input can be cleared only if its default is None, so the first value goes in the state.
    st.session_state.setdefault(key, calculator.get_typical_value(variable))
    if variable.kind == "category":
        return st.selectbox(
            label, variable.levels, None, key=key, placeholder="Unknown", persist_state="session"
        )
    if variable.kind == "date":
        limits = date(1900, 1, 1), date(2100, 1, 1)
        return st.date_input(label, None, *limits, key=key, persist_state="session")
    return st.number_input(
        label,
        value=None,
        step=1.0,
        format="%g",
        key=key,
        placeholder="Unknown",
        persist_state="session",
    )


results = state.get_results()
summary = get_summary(results)
ui.stop_unless_fitted("Calculator", summary)
header = st.container()
score = choose_score(results)
if not score.terms or not score.test.is_validated:
    with header:
        ui.show_header(
            "Calculator", score.test.verdict, "Only a validated score gives a prediction."
        )
    st.stop()

with header:
    ui.show_header(
        "Calculator",
        "Enter a patient's baseline values. Clear any that is unknown.",
        "The result is an average over similar patients, for research. It is not clinical advice.",
    )
variables = calculator.list_score_variables(results, score)
left, right = st.columns([2, 3], gap="large")
with left:
    values = {variable.variable: ask_value(variable) for variable in variables}
with right:
    if problems := calculator.find_input_problems(results, variables, values):
        ui.show_notice("\n".join(problems), "bad")
        st.stop()
    # The score has a rule for a missing value only where the study had some.
    for variable in variables:
        if values[variable.variable] is None and not variable.missing:
            values[variable.variable] = calculator.get_typical_value(variable)
            ui.show_notice(
                f"{variable.label} was never missing in the study, so its typical value is used."
            )
    ui.show_blocks(calculator.build_prediction_blocks(results, score, values))
    # Highlighting the SQL takes the browser longer than the rest of the page does.
    if (expander := st.expander("The score as SQL", on_change="rerun")).open:
        expander.code(score.test.sql, language="sql", wrap_lines=True)
