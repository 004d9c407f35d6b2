import csv
import re

import duckdb
import pytest
import yaml

from evimart.claims.codes import expand_codes, read_variables
from evimart.claims.concept_sets import read_concept_set
from evimart.claims.covariate_tables import compute_covariate_digest
from evimart.claims.design import Design
from evimart.claims.design_tables import build_design_tables
from evimart.claims.extract import DESIGNS, ExtractSettings
from evimart.claims.units import list_conversions
from evimart.errors import InputError
from evimart.io.settings import check_settings, load_settings
from evimart.responders.study import Study
from tests.claims.handmade import DESIGN, write_table
from tests.support import ROOT, evimart

CRITERION = {"label": "Gout", "codes": {"icd10": "M10"}}


def test_ranges_keep_their_zeros_and_dots_are_dropped():
    typed = ["008-010", "k92.0-K92.2", "345.10", "G40.x", "345.*"]
    assert expand_codes(typed) == [
        "008",
        "009",
        "010",
        "K920",
        "K921",
        "K922",
        "34510",
        "G40",
        "345",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"indx": {}}, "unknown key 'indx'. Did you mean 'index'?"),
        ({"index": {"washout_days": -1}}, "index.washout_days"),
        ({"other_drugs": ["keppra"]}, "'keppra' names two study drugs"),
        ({"other_drugs": ["12345"]}, "put a code under `codes`"),
        ({"patients": {"nonspecific_drugs": ["valproat"]}}, "Did you mean 'valproate'?"),
        ({"patients": {"diagnoses": [{"icd9": "38"}]}}, "lost a zero?"),
        ({"patients": {"diagnoses": [{"icd10": "C21-C18"}]}}, "neither a code nor a range"),
        ({"patients": {"diagnoses": [{"procedures": "95816"}]}}, "named by icd9, icd10 or omop"),
        ({"outcome": {"kind": "diagnosis", "label": "x"}}, "needs `codes`"),
        ({"outcome": {"kind": "regimen_change", "label": "x", "first_day": 9}}, "no `first_day`"),
        (
            {
                "criteria": [{"label": "x", "codes": "diabetis"}],
                "code_sets": {"diabetes": {"icd10": "E11"}},
            },
            "unknown code set 'diabetis'",
        ),
        ({"criteria": [CRITERION | {"window": [0, -365]}]}, "[0, -365] ends before it starts"),
        ({"criteria": [CRITERION | {"window": [0, 0], "min_days": 2}]}, "'Gout': min_days exceeds"),
        ({"criteria": [CRITERION | {"min_days": 2, "max_days": 1}]}, "can't exceed max_days"),
        ({"criteria": [CRITERION | {"min_days": 0}]}, "excludes nobody"),
        ({"criteria": [{"label": "Gout"}]}, "'Gout': give `codes` or `measurement`"),
        ({"outcomes": [{"name": "Primary", "kind": "death"}]}, "two outcomes have the name"),
        ({"outcomes": [{"name": "both", "any_of": ["bleed", "death"]}]}, "unknown outcome 'bleed'"),
        ({"outcome": {"kind": "cost", "label": "x"}}, "it must be a first event"),
        ({"follow_up": {"grace_days": 9}}, "needs `strategy: on_treatment`"),
        ({"treated": {"label": "x", "drugs": ["y"], "cohort": 1}}, "exactly one of"),
        ({"eligibility": {"months_before": 49}}, "add up to 60"),
        ({"variables": {"lists": [{"file": "charlsen"}]}}, "Did you mean 'charlson'?"),
    ],
)
def test_an_invalid_design_is_refused_by_key(tmp_path, change, message):
    (tmp_path / "design.yml").write_text(yaml.safe_dump(DESIGN | change))
    with pytest.raises(InputError, match=re.escape(message)):
        load_settings(Design, tmp_path / "design.yml")


@pytest.mark.parametrize("text", ["{", "[1]", '{"ConceptSets": []}', '{"items": []}'])
def test_an_invalid_concept_set_is_refused_by_name(tmp_path, text):
    (tmp_path / "set.json").write_text(text)
    with pytest.raises(InputError, match=r"set\.json"):
        read_concept_set(tmp_path / "set.json")


@pytest.mark.parametrize(
    ("code", "value", "source", "expected", "target"),
    [
        ("21600", 1, "mg/dl", 88.4, "µmol/L"),
        ("20933", 5.17, "mmol/l", 200, "mg/dL"),
        ("45484", 53, "mmol/mol", 7, "%"),
        ("45484", 6.5, "%", 47.5, "mmol/mol"),
        ("7187", 135, "g/l", 13.5, "g/dL"),
    ],
)
def test_unit_conversions_give_the_standard_equivalents(code, value, source, expected, target):
    factor, addend = list_conversions(target, [code])[source]
    assert value * factor + addend == pytest.approx(expected, rel=1e-3)


def test_the_covariate_digest_ignores_all_but_the_covariates(tmp_path):
    def compute_digest(change):
        (tmp_path / "design.yml").write_text(yaml.safe_dump(DESIGN | change))
        return compute_covariate_digest(ExtractSettings(design=str(tmp_path / "design.yml")))

    assert compute_digest({}) == compute_digest({"name": "Other", "criteria": [CRITERION]})
    assert compute_digest({}) != compute_digest({"variables": {"include_day_0": False}})


def test_a_variable_defined_twice_is_refused(tmp_path):
    write_table(tmp_path / "own.csv", "Variable ICD-10", [("gout", "M10"), ("Gout", "M1A")])
    lists = {"variables": {"lists": [{"file": "own.csv"}]}}
    design = check_settings(Design, DESIGN | lists, "design", tmp_path)
    with pytest.raises(InputError, match="'gout' twice"):
        build_design_tables(duckdb.connect(), design, ExtractSettings())


@pytest.mark.parametrize("index", ["charlson", "elixhauser"])
def test_comorbidity_lists_hold_the_published_prefixes(shared, index):
    published = {}
    with (shared / "data/codes/quan_charlson_elixhauser_prefixes.csv").open() as file:
        for row in csv.DictReader(file):
            if row["index"] == index:
                published.setdefault(row["category"], set()).add((row["icd"], row["prefix"]))
    actual = read_variables(duckdb.connect(), DESIGNS / f"codes/{index}.csv")
    assert [set(listed.list_terms()) for listed in actual] == list(published.values())


def test_the_epilepsy_arms_are_the_papers(shared):
    with (shared / "data/codes/aed_ingredients.csv").open() as file:
        published = [row for row in csv.DictReader(file) if row["paper_class"]]
    design = load_settings(Design, DESIGNS / "epilepsy.yml")
    arms = {"treated": "newer", "comparator": "older"}
    assert {(name, arms[arm], *drug.omop) for arm, name, drug in design.drugs if arm in arms} == {
        (row["ingredient"], row["paper_class"], int(row["omop_concept_id"])) for row in published
    }


def test_init_writes_a_study_that_loads_and_overwrites_nothing(tmp_path):
    assert evimart("init", "--design", "celecoxib", cwd=tmp_path).returncode == 0
    (tmp_path / "extract").mkdir()
    study = load_settings(Study, tmp_path / "study.yml")
    assert load_settings(Design, study.design_file).treated.label == "Celecoxib"

    (tmp_path / "study.yml").unlink()
    (tmp_path / "design.yml").write_text("mine")
    again = evimart("init", cwd=tmp_path)
    assert (again.returncode, (tmp_path / "design.yml").read_text()) == (2, "mine")
    assert not (tmp_path / "study.yml").exists()


@pytest.mark.parametrize("arguments", [[], ["--table"]])
def test_every_commented_key_of_a_template_is_valid(tmp_path, arguments):
    evimart("init", tmp_path, *arguments)
    for name in ("extract", "ndc.csv", "npi.csv", "patients.csv"):
        (tmp_path / name).touch()
    study = tmp_path / "study.yml"
    study.write_text(re.sub(r"(?m)^# (\w+: )", r"\1", study.read_text()))
    assert "bootstraps" in load_settings(Study, study).model_fields_set


def test_the_manuals_design_and_list_load(tmp_path):
    manual = (ROOT / "docs/designs.md").read_text()
    for name in ("yaml", "csv"):
        (tmp_path / f"own.{name}").write_text(re.search(f"(?s)```{name}\n(.*?)```", manual)[1])
    assert load_settings(Design, tmp_path / "own.yaml").outcome.code_set.icd9 == ["433", "434"]
    assert len(read_variables(duckdb.connect(), tmp_path / "own.csv")[1].icd10) == 20
