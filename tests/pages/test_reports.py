"""The reports' numbers against the published tables, and their files in LibreOffice."""

import csv
import re
import shutil
import subprocess
from zipfile import ZipFile

import docx
import lxml.etree
import lxml.html
import numpy as np
import pytest
from click.testing import CliRunner

from evimart import Results
from evimart.cli import evimart
from evimart.results.report.search import build_search_report
from tests.pages.fixtures import COLUMN, TITLE, TREATED, copy_results, read_report, write_report
from tests.support import need, query

NUMBER = re.compile(r"(?<![\w.])[-+]?\d[\d,]*(?:\.\d+)?")
# The tables with a row per patient or a point of a curve would match almost any number.
UNCHECKED_TABLES = ("cohort", "patient_", "survival_curves", "cumulative", "histograms", "percent")
SECTION_TABLES = {
    "Absolute risks": ["risks"],
    "Time to event": ["hazard_ratios"],
    "Crude and adjusted effects": ["average_effects"],
    "Baseline characteristics": ["balance"],
    "Benefit by baseline risk": ["risk_quarters"],
    "Who benefits more": ["score_groups"],
    "Scoring methods compared": ["score_tests", "score_terms"],
    "Outcomes": ["estimates"],
    "Subgroups": ["estimates"],
    "Sensitivity analyses": ["estimates"],
    "Negative controls": ["estimates", "analyses"],
    "Events, person-years and rates": ["estimates"],
    "Analyses": ["analyses"],
    "Diagnostics": ["gates"],
    "": ["summary", "average_effects", "covariate_influence"],
}
# Confidence level, the balance threshold, significance levels, a denominator, null values, ends.
CONSTANTS = {"95", "0.1", "0.05", "0.001", "100", "0", "1", "20"}


def read_published(results, tables):
    """Return the numbers in `tables`, and the strings, longest first."""
    numbers, strings = [], set()
    for table in filter(results.has_table, tables):
        for row in results.get_rows(table):
            for value in vars(row).values():
                if isinstance(value, str):
                    strings.add(value)
                    numbers += [int(value)] if value.isdigit() else []
                elif isinstance(value, int | float) and not isinstance(value, bool):
                    numbers.append(value)
    return np.array(numbers, float), sorted(strings, key=len, reverse=True)


def split_sections(path):
    """Return the text under each heading, without what test_report_figures.py checks."""
    body = lxml.html.fromstring(path.read_text("utf-8")).body
    for table in body.xpath("//table[starts-with(thead/tr/th, 'Number at risk')]"):
        table.drop_tree()
    sections, heading = {}, ""
    for element in body:
        heading = element.text if element.tag == "h2" else heading
        texts = [text for text in element.itertext() if not text.startswith("≈")]
        sections[heading] = " ".join([sections.get(heading, ""), *texts])
    return sections


def find_unpublished(text, numbers, strings):
    """List the numbers of `text` that are no published value, share or complement, as rounded."""
    text = text.lower()
    for string in strings:
        if NUMBER.search(string) and not NUMBER.fullmatch(string):
            text = text.replace(string.lower(), " ")
    candidates = np.concatenate([numbers, 100 * numbers, 100 - 100 * numbers, -100 * numbers])
    unpublished = []
    for token in set(NUMBER.findall(text)) - CONSTANTS:
        tolerance = 0.5001 * 10.0 ** -len(token.partition(".")[2])
        if not (np.abs(candidates - float(token.replace(",", ""))) <= tolerance).any():
            unpublished.append(token)
    return unpublished


@pytest.mark.parametrize("name", ["format_1", "markup_study", "demo"])
def test_every_number_of_a_study_report_is_published(name, request, tmp_path):
    results = Results(request.getfixturevalue(name))
    path = write_report(results.output_directory, tmp_path, has_figures=False)
    tables = [
        table
        for table in results.list_tables()
        if table.startswith("responders.") and not table[11:].startswith(UNCHECKED_TABLES)
    ]
    every_number, strings = read_published(results, tables)
    sections = split_sections(path)
    assert {"Time to event", "Baseline characteristics", "Methods"} <= sections.keys()
    for heading, text in sections.items():
        names = SECTION_TABLES.get(heading.partition(":")[0])
        numbers = every_number
        if names:
            numbers, _ = read_published(results, [f"responders.{table}" for table in names])
        if heading == "Methods":  # its settings are published as text, and it states the masking
            text = text.partition("This file holds")[0]
            settings = results.get_settings("responders")
            numbers = np.append(numbers, [float(settings["test_share"]), float(settings["seed"])])
        if heading == "Code lists":  # ICD codes are published without their dots
            text = re.sub(r"(?<=\d)\.(?=\d)", "", text)
        if heading in ("", "Time to event", "Crude and adjusted effects"):
            numbers = np.append(numbers, range(10))  # counts of diagnostics and rules
        assert not find_unpublished(text, numbers, strings), heading


def test_the_comparison_notices_a_wrong_number():
    assert find_unpublished("1.47 (1.37 to 1.95)", np.array([1.472, 1.368, 1.591]), []) == ["1.95"]


def test_a_search_report_has_the_published_counts(format_1, tmp_path):
    copy_results(format_1, tmp_path, "drop schema responders cascade")
    CliRunner().invoke(evimart, ["report", str(tmp_path)], catch_exceptions=False)
    results, path = Results(tmp_path), tmp_path / "report.html"
    counts = dict(query(tmp_path, "select stage, count from trials.prisma").to_numpy())
    drawn = [int(count) for count in re.findall(r"n\s=\s(\d+)", read_report(path)[1])]
    stages = ("records", "duplicates", "reports", "studies", "several_reports", "pooled")
    assert sorted(drawn) == sorted(counts[stage] for stage in stages)
    tables = [f"trials.{name}" for name in ("prisma", "sources", "run_info", "trials")]
    numbers, strings = read_published(results, tables)
    threshold = float(results.get_settings("trials")["threshold"])
    strings += ["PRISMA 2020", *query(tmp_path, "from trials.registrations").number]
    for heading, text in split_sections(path).items():
        assert not find_unpublished(text, np.append(numbers, threshold), strings), heading


@pytest.mark.parametrize("changed_count", [0, 12])
def test_the_methods_state_an_incremental_update(format_1, tmp_path, changed_count):
    row = f"('run', 'articles_changed_since_full_run', '{changed_count}')"
    copy_results(
        format_1, tmp_path, f"insert into trials.run_info (kind, name, value) values {row}"
    )
    text = " ".join(getattr(b, "text", "") for b in build_search_report(Results(tmp_path)).blocks)
    assert re.findall(r"incrementally for (\d+)", text) == ["12"] * bool(changed_count)


def test_a_single_score_groups_curve_does_not_replace_the_cohorts(format_1, tmp_path):
    change = "delete from responders.survival_curves where score_group not in ('All', 'Top 50%')"
    path = write_report(copy_results(format_1, tmp_path, change), tmp_path)
    images = lxml.html.fromstring(path.read_text("utf-8")).xpath("//img/@src")
    assert len(set(images)) == len(images) and "Top 50%" in read_report(path)[1]


def test_without_covariates_nothing_is_called_adjusted_or_balanced(format_1, tmp_path):
    changes = (
        "update responders.summary set covariates = 0, is_validated = false",
        "delete from responders.balance",
    )
    text, figures = read_report(write_report(copy_results(format_1, tmp_path, *changes), tmp_path))
    assert "Crude" in text and not re.search("(?i)adjusted|balance|weighted", text + figures)


@pytest.fixture(scope="module")
def supplement(markup_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("supplement")
    with ZipFile(Results(markup_study).write_report(directory / "supplement.zip")) as archive:
        archive.extractall(directory)
    return directory


def test_word_and_svg_hold_what_the_html_holds(supplement):
    page = lxml.html.fromstring((supplement / "report.html").read_text("utf-8"))
    document = docx.Document(supplement / "report.docx")
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    assert cells == [cell.text_content() for cell in page.xpath("//td | //th")]
    assert COLUMN in cells
    figures = sorted((supplement / "figures").iterdir())
    assert len(figures) == len(document.inline_shapes) == len(page.xpath("//img"))
    trees = [lxml.etree.parse(figure) for figure in figures]
    assert any(TREATED in " ".join(tree.xpath("//text()")) for tree in trees)
    assert not any(
        tree.xpath("//*[local-name() = 'script' or local-name() = 'b']") for tree in trees
    )


def convert_in_libreoffice(path, target, directory):
    need(shutil.which("soffice"), "LibreOffice is not installed")
    profile = f"-env:UserInstallation={(directory.parent / 'libreoffice').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        target,
        "--outdir",
        directory,
        path,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=300)


def test_libreoffice_opens_the_word_report(supplement, tmp_path):
    convert_in_libreoffice(supplement / "report.docx", "txt:Text (encoded):UTF8", tmp_path)
    text = (tmp_path / "report.txt").read_text("utf-8")
    assert COLUMN in text and TREATED in text and "1,196" in text


def test_libreoffice_reads_the_workbook_as_published(format_1, tmp_path):
    change = "update responders.cohort set index_drug = $title where rowid = 0"
    copy_results(format_1, tmp_path, change.replace("$title", f"$${TITLE}$$"))
    [workbook] = Results(tmp_path).export(tables="cohort")
    all_sheets = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
    convert_in_libreoffice(workbook, all_sheets, tmp_path)
    with next(tmp_path.glob("*cohort.csv")).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = query(tmp_path, "from responders.cohort")
    assert [row["patient_id"] for row in rows] == list(expected.patient_id)
    assert [row["index_drug"] for row in rows] == list(expected.index_drug)
    assert [row["index_date"] for row in rows] == list(expected.index_date.dt.strftime("%F"))
    assert [row["is_event"] == "TRUE" for row in rows] == list(expected.is_event)
    np.testing.assert_allclose([float(row["weight"]) for row in rows], expected.weight)
