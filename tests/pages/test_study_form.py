"""The New study page, run without a browser."""

import pytest

from evimart import InputError, check_study
from evimart.claims.design import Design
from evimart.dashboard import runs
from evimart.io.settings import load_settings
from evimart.responders.study import Study
from tests.pages.fixtures import MARKUP, click_button, find_widget, get_text
from tests.support import ROOT

PAGE = "responders/new_study.py"


@pytest.fixture
def started_runs(monkeypatch):
    """Record the kind of each run in place of starting it."""
    kinds = []
    monkeypatch.setattr(runs, "start_run", lambda kind, _: kinds.append(kind))
    return kinds


def test_the_form_keeps_every_key_and_comment_of_a_saved_study(
    open_app, markup_study, tmp_path, started_runs
):
    for name in ("study.yml", "patients.csv"):
        (markup_study / name).copy_into(tmp_path)
    original = (tmp_path / "study.yml").read_text("utf-8")
    original = "# Protocol 2\n" + original.replace("\nhorizon: 250", "\nHorizon: 250  # days")
    (tmp_path / "study.yml").write_text(original, "utf-8")
    page = open_app(tmp_path, PAGE)
    assert "No problem found" in get_text(page)
    find_widget(page.text_input, "Name of the treated arm (optional)").set_value("no: #1").run()
    click_button(page, "Save and run")
    assert started_runs == ["study"]
    assert (tmp_path / "study.yml").read_text("utf-8") == original + "treated_label: 'no: #1'\n"
    [kept] = (tmp_path / "previous-results").glob("*study.yml")
    assert kept.read_text("utf-8") == original


def test_the_form_saves_a_check_to_skip(open_app, markup_study, tmp_path, started_runs):
    for name in ("study.yml", "patients.csv"):
        (markup_study / name).copy_into(tmp_path)
    page = open_app(tmp_path, PAGE)
    find_widget(page.multiselect, "Checks to skip (optional)").set_value(["clusters"]).run()
    click_button(page, "Save and run")
    assert load_settings(Study, tmp_path / "study.yml").skip_checks == ["clusters"]


@pytest.fixture
def design_page(open_app, tmp_path):
    (tmp_path / "claims").mkdir()
    for name in ("patients", "prescriptions", "diagnoses"):
        (tmp_path / "claims" / f"{name}.csv").write_text("patient_id\n1\n")
    page = open_app(tmp_path, PAGE).segmented_control[0].set_value("Claims").run()
    return page.text_input[0].set_value("claims").run()


def open_section(page, name):
    return page.segmented_control[1].set_value(name).run()


def fill_inputs(page, values):
    for label, value in values.items():
        widgets = [*page.text_input, *page.selectbox, *page.multiselect]
        find_widget(widgets, label).set_value(value).run()


@pytest.mark.parametrize("name", ["sglt2", "epilepsy", "celecoxib"])
def test_viewing_a_design_changes_nothing(design_page, name):
    fill_inputs(design_page, {"Start from": name})
    for section in design_page.segmented_control[1].options:
        assert "The design is valid" in get_text(open_section(design_page, section))
    assert design_page.text_area[0].value == (ROOT / "designs" / f"{name}.yml").read_text()


def test_a_design_is_edited_without_yaml(design_page, tmp_path, started_runs):
    page = design_page
    fill_inputs(
        page,
        {"Name of the treated arm": MARKUP, "Ingredients of the treated arm": ["ertugliflozin"]},
    )
    fill_inputs(open_section(page, "Eligibility"), {"Minimum age": "40"})
    assert "give `codes`" in get_text(click_button(page, "Add criterion"))
    fill_inputs(page, {"Name in the attrition": "No stroke", "ICD-9": "433.10", "From day": "any"})
    fill_inputs(page, {"On at most this many days; 0 makes an exclusion": "0"})
    fill_inputs(
        click_button(page, "Add an alternative"),
        {"Edit alternative": 1, "Code set": "heart_failure"},
    )
    click_button(
        find_widget(page.selectbox, "Edit criterion").set_value(1).run(), "Remove this criterion"
    )
    fill_inputs(open_section(page, "Outcomes"), {"Event": "death", "Follow-up": "on_treatment"})
    fill_inputs(open_section(page, "Covariates"), {"Covariate families": []})
    click_button(page, "Save and count patients")

    design = load_settings(Design, tmp_path / "design.yml")
    assert started_runs == ["preview"] and design.patients.min_age == 40
    assert design.treated.label == MARKUP and design.treated.drugs["ertugliflozin"].omop == [793293]
    assert len(design.treated.drugs) == 1 and design.variables.families == []
    assert "No type 1 diabetes" not in [criterion.label for criterion in design.criteria]
    stroke, heart_failure = design.criteria[-1].conditions
    assert (stroke.codes.icd9, stroke.max_days, stroke.window) == (["43310"], 0, (-50_000, 0))
    assert "I50" in heart_failure.codes.icd10
    assert (design.outcome.kind, design.follow_up.strategy) == ("death", "on_treatment")
    assert "min_age: 40  # on day 0" in (tmp_path / "design.yml").read_text()


def test_an_invalid_design_is_named_before_anything_is_saved(design_page, tmp_path, started_runs):
    page = open_section(design_page, "Design file")
    design = page.text_area[0].value
    text = get_text(page.text_area[0].set_value(design + "\noutcom: x\n").run())
    assert "design.yml: unknown key 'outcom'" in text and not page.button
    assert [path.name for path in tmp_path.glob("*.yml")] == []

    click_button(
        page.text_area[0].set_value(design + "# edited\n").run(), "Save and count patients"
    )
    assert started_runs == ["preview"]
    assert (tmp_path / "design.yml").read_text("utf-8") == design + "# edited\n"
    assert check_study(tmp_path / "study.yml").treated_patients is None
    with pytest.raises(InputError, match="person"):
        check_study(tmp_path / "study.yml", layout="omop")
