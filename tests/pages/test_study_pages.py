"""The pages of a study, run without a browser."""

import re
import tomllib

import pandas as pd
import pytest

from tests.pages.fixtures import (
    COLUMN,
    copy_results,
    get_text,
    read_report,
    visit_pages,
    write_report,
)
from tests.support import ROOT, query


@pytest.mark.parametrize("name", ["format_1", "demo"])
def test_every_page_shows_and_says_that_the_data_is_simulated(open_app, name, request):
    directory = request.getfixturevalue(name)
    pages = visit_pages(open_app(directory))
    assert len(pages) >= 13
    assert all("Simulated data" in text for text in pages.values())
    # A gain in risk is in percentage points, never a share such as 0.0451.
    assert not re.search(r"(?i)gain\w* (of )?-?0\.\d\d", " ".join(pages.values()))
    verdict = query(directory, "from responders.summary").effect_verdict[0]
    assert verdict in pages["responders/verdict.py"]


def test_a_study_from_a_table_has_no_pages_of_claims_or_trials(open_app, markup_study):
    pages = visit_pages(open_app(markup_study))
    assert "responders/timeline.py" not in pages and "trials/review.py" not in pages
    assert COLUMN in pages["responders/scores.py"]
    assert not any("Simulated" in text for text in pages.values())


def test_table_one_is_numeric_and_marks_imputed_values(open_app, markup_study):
    page = open_app(markup_study, "responders/cohort.py").text_input[0].set_value("AGE ").run()
    table = page.dataframe[0].value
    assert list(table.Covariate) == ["age (missing values imputed), mean", "age is missing, %"]
    assert all(map(pd.api.types.is_float_dtype, table.dtypes[1:]))


def test_table_one_finds_sex_and_keeps_the_query_between_pages(open_app, format_1):
    page = open_app(format_1, "responders/cohort.py").text_input[0].set_value("sex").run()
    page.switch_page("responders/verdict.py").run().switch_page("responders/cohort.py").run()
    assert "Female, %" in list(page.dataframe[0].value.Covariate[:5])


def test_a_group_that_ties_enlarge_says_so(open_app, format_1, tmp_path):
    change = "update responders.score_groups set share = if(side = 'top', .5, .2)"
    text = get_text(open_app(copy_results(format_1, tmp_path, change)))
    assert "highest scores, and all who tie" in text and "lowest scores, and" not in text


def test_an_end_of_the_score_that_no_term_leads_to_names_what_its_patients_lack(
    open_app, format_1, tmp_path
):
    change = "delete from responders.score_terms where term <> 'had_back_pain'"
    [label] = query(format_1, "from responders.variables where variable = 'had_back_pain'").label
    assert f"Not: {label}" in get_text(open_app(copy_results(format_1, tmp_path, change)))


def test_a_study_too_small_to_fit_says_why(open_app, format_1, tmp_path):
    emptied = ["average_effects", "balance", "gates", "score_tests", "histograms"]
    copy_results(
        format_1,
        tmp_path,
        "update responders.summary set is_fitted = false, why_not_fitted = 'Too few.'",
        "drop schema trials cascade; drop table responders.patient_timeline",
        *(f"delete from responders.{table}" for table in emptied),
    )
    pages = visit_pages(open_app(tmp_path))
    for name in ("verdict", "cohort", "diagnostics", "scores", "calculator"):
        assert "Too few." in pages[f"responders/{name}.py"]


def test_opening_an_empty_directory_writes_nothing(open_app, tmp_path):
    assert "No results yet" in open_app(tmp_path).title[0].value
    assert not list(tmp_path.iterdir())


def test_a_damaged_file_gets_a_message(open_app, tmp_path):
    (tmp_path / "results.duckdb").write_text("not a database")
    assert "can't be opened as evimart results" in get_text(open_app(tmp_path))


def test_the_slider_shows_the_published_group(open_app, format_1):
    page = open_app(format_1, "responders/scores.py")
    ends = query(
        format_1,
        "from responders.percentile_effects "
        "where method = 'orthogonal' and term is null and percent = 35",
    )
    text = get_text(page.slider[0].set_value(35).run())
    for end in ends.itertuples():
        assert f"{end.patients:,} patients" in text and f"{end.estimate:#.3g} (" in text
    gain = query(format_1, "from responders.score_tests where is_recommended").iloc[0]
    assert f"by {100 * gain.gain_over_treating_none:.1f} (" in text


def enter_patient(page, values):
    for widget in [*page.segmented_control, *page.number_input, *page.selectbox]:
        if widget.key.startswith("value of "):
            value = values.get(widget.key.removeprefix("value of "), 0)
            is_flag = widget.type == "button_group"
            widget.set_value({0: "No", 1: "Yes", None: "Unknown"}[value] if is_flag else value)
    return get_text(page.run())


def test_the_calculator_gives_the_published_score_and_follows_the_cutoff(open_app, format_1):
    page = open_app(format_1, "responders/calculator.py")
    [cutoff] = query(format_1, "from responders.score_tests where is_recommended").cutoff
    scores = query(format_1, "from responders.patient_scores where method = 'orthogonal'")
    for patient in scores.iloc[(scores.score - cutoff).abs().argsort()[:40:10]].itertuples():
        rows = query(
            format_1, "from responders.patient_variables where patient_id = ?", [patient.patient_id]
        )
        text = enter_patient(page, dict(zip(rows.variable, rows.value, strict=True)))
        assert f"Score {patient.score:#.3g}" in text
        assert ("At or above the cut-off" in text) == (patient.score >= cutoff)


def test_the_calculator_accepts_unknowns_and_refuses_impossible_patients(
    open_app, format_1, tmp_path
):
    add_combination = """
        create table responders.absent_combinations as
        select 'age' as variable_a, null::double as low_a, 45.0::double as high_a,
            'had_back_pain' as variable_b, 1.0::double as low_b, 30 as expected_patients"""
    page = open_app(copy_results(format_1, tmp_path, add_combination), "responders/calculator.py")
    text = enter_patient(page, {"age": None, "had_back_pain": None})
    assert "Age was never missing" in text and "cut-off" in text
    text = enter_patient(page, {"age": -5.0})
    assert "Age must be from" in text and "cut-off" not in text
    text = enter_patient(page, {"age": 45.0, "had_back_pain": 1})
    assert re.search("both 'Age: at most 45' and '.*: yes'", text) and "cut-off" not in text
    assert "cut-off" in enter_patient(page, {"age": 46.0, "had_back_pain": 1})


def test_a_score_that_failed_validation_predicts_nothing(open_app, format_1, tmp_path):
    copy_results(format_1, tmp_path, "update responders.score_tests set is_validated = false")
    page = open_app(tmp_path, "responders/calculator.py")
    assert "Only a validated score" in get_text(page) and not page.number_input


def test_streamlit_run_is_private_too():
    config = tomllib.loads((ROOT / "dashboards" / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert not config["server"]["showEmailPrompt"] and not config["browser"]["gatherUsageStats"]


def test_the_calculator_agrees_with_the_published_benefit_score(open_app, demo):
    page = open_app(demo, "responders/calculator.py")
    patient = query(demo, "from responders.patient_scores where method = 'benefit' limit 1").iloc[0]
    rows = query(
        demo, "from responders.patient_variables where patient_id = ?", [patient.patient_id]
    )
    text = enter_patient(page, dict(zip(rows.variable, rows.value, strict=True)))
    points = re.search(r"Risk (\S+), effect (\S+)", text).groups()
    expected = [patient.risk_points, patient.effect_points]
    assert list(map(float, points)) == pytest.approx(expected, abs=0.051)
    test = query(demo, "from responders.score_tests where method = 'benefit'").iloc[0]
    gain = test.central_benefit + test.slope * (patient.score - test.central_score)
    assert f"calibrated in the test set {100 * gain:z.1f} (" in text
    assert f"Predicted gain {100 * patient.score:.1f} percentage points" in text
    assert (
        f"{patient.predicted_treated:.1%}" in text and f"{patient.predicted_comparator:.1%}" in text
    )


def test_the_outcomes_page_has_every_subgroup_and_analysis(open_app, markup_study):
    text = get_text(open_app(markup_study, "responders/outcomes.py"))
    rows = query(markup_study, "from responders.estimates where measure = 'hazard_ratio'").dropna(
        subset="estimate"
    )
    assert {"age > 50", "site = north"} <= set(rows.subgroup) and "overlap" in set(rows.analysis)
    for row in rows[(rows.analysis == "primary") | (rows.subgroup == "all")].itertuples():
        assert f"{row.estimate:#.3g} ({row.ci_low:#.3g} to {row.ci_high:#.3g})" in text


def test_rules_that_read_past_day_0_and_absent_deaths_are_stated(open_app, demo, tmp_path):
    report, _ = read_report(write_report(demo, tmp_path, has_figures=False))
    for text in (get_text(open_app(demo)), report):
        assert "criteria read data after the index date" in text and "records no deaths" in text


def test_the_timeline_names_the_cause_of_the_outcome(open_app, demo):
    event = query(demo, "from responders.patient_timeline where kind = 'outcome' limit 1").iloc[0]
    page = open_app(demo, "responders/timeline.py").text_input[0].set_value(event.patient_id).run()
    assert f"day {event.start_day} ({event.detail})" in get_text(page)
