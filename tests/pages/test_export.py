import csv
import io

import openpyxl
import pyarrow as pa
import pytest
import rispy
from click.testing import CliRunner
from openpyxl.utils.escape import unescape

from evimart import Results
from evimart.cli import evimart
from evimart.errors import InputError
from evimart.io.sql import quote_literal
from evimart.results.export import spreadsheets
from evimart.results.export.xlsx import Sheet, write_xlsx
from tests.pages.fixtures import COLUMN, TITLE, TREATED, copy_results
from tests.support import query

FORMULAS = [TITLE, "+1", "-1", "@SUM(A1)", "\t=1", "{=1+1}", "http://x.invalid"]
FORMULAS += ["<r>a & b</r>", "a]]>b", "_x0041_ é", "é" * 40_000]


def run_export(directory, *options):
    CliRunner().invoke(
        evimart, ["export", str(directory), *map(str, options)], catch_exceptions=False
    )


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def search(format_1, tmp_path_factory):
    changes = [
        f"update trials.articles set title = {quote_literal(title)} where rowid = {row}"
        for row, title in enumerate(FORMULAS)
    ]
    return copy_results(format_1, tmp_path_factory.mktemp("search"), *changes)


def test_csv_holds_no_formula(search):
    run_export(search, "--format=csv", "--table=Articles")
    rows = read_csv(search / "export" / "simulated-trials.articles.csv")
    assert len(rows) == len(query(search, "from trials.articles"))
    assert {*(f"'{title}" for title in FORMULAS[:5]), *FORMULAS[5:]} <= {r["title"] for r in rows}
    assert not [cell for row in rows for cell in row.values() if cell[:1] in set("=+-@")]


def test_xlsx_keeps_text_as_text(search):
    run_export(search, "--table=trials.articles")
    book = openpyxl.load_workbook(search / "export" / "simulated-trials.xlsx")
    cells = [cell for row in book["articles"] for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {*FORMULAS[:-1], "é" * 32_761 + " [cut]"} <= {
        unescape(str(cell.value)) for cell in cells
    }
    assert "Simulated" in book["About"]["C2"].value


@pytest.mark.parametrize("text", ["\na\x01b\n", "a\uffffb"])
def test_xlsx_replaces_a_character_that_xml_cannot_hold(text):
    batch = pa.record_batch({"text": ["skipped", text, None, ""]})[1:]
    write_xlsx(file := io.BytesIO(), [Sheet("sheet", ["text"], [batch, batch[1:]])])
    values = [value for (value,) in openpyxl.load_workbook(file).active.values]
    assert values[1].strip() == "a b" and not any(values[2:])


def test_a_long_table_continues_in_further_sheets_up_to_a_limit(search, monkeypatch, tmp_path):
    ids = query(search, "from trials.articles").article_id
    monkeypatch.setattr(spreadsheets, "MAX_SHEET_ROWS", len(ids) // 2 - 1)
    run_export(search, "--table=trials.articles", "--to", tmp_path)
    book = openpyxl.load_workbook(tmp_path / "simulated-trials.xlsx", read_only=True)
    assert book.sheetnames == ["About", "articles", "articles 2", "articles 3"]
    index = next(book["articles"].values).index("article_id")
    exported_ids = [row[index] for sheet in book.worksheets[1:] for row in sheet.values]
    assert sorted(exported_ids) == sorted([*ids, *["article_id"] * 3])

    monkeypatch.setattr(spreadsheets, "MAX_SHEETS_PER_TABLE", 2)
    with pytest.raises(InputError, match="Export it as CSV"):
        run_export(search, "--to", tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_numbers_stay_numbers_and_patients_stay_out(markup_study, tmp_path):
    run_export(markup_study, "--format=csv", "--to", tmp_path)
    run_export(markup_study, "--to", tmp_path)
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.glob("*.csv"))
    balance = read_csv(tmp_path / "responders.balance.csv")
    expected = query(markup_study, "from responders.balance").difference_before.tolist()
    assert min(expected) < 0 and [float(row["difference_before"]) for row in balance] == expected
    assert f"'{COLUMN}" in {row["label"] for row in balance}
    book = openpyxl.load_workbook(tmp_path / "responders.xlsx", read_only=True)
    assert "cohort" not in book.sheetnames and "patient_scores" not in book.sheetnames
    assert any(TREATED in str(cell) for cell in list(book["summary"].values)[1])

    run_export(markup_study, "--format=csv", "--patients", "--to", tmp_path)
    assert len(read_csv(tmp_path / "responders.cohort.csv")) == 1_196
    run_export(markup_study, "--patients", "--to", tmp_path)  # replaces a public workbook
    for name in ("responders.cohort.csv", "responders.xlsx"):
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_ris_carries_the_trial_and_follows_decisions(search):
    a, b = query(search, "from trials.trials order by label limit 2").primary_article_id
    Results(search).review.join_studies(a, b)
    run_export(search, "--format=ris")
    records = rispy.load(search / "export" / "simulated-trials.ris", encoding="utf-8")
    articles = query(search, "from trials.articles").set_index("article_id")
    assert len(records) == len(articles)
    labels = {record["title"]: record["label"] for record in records}
    assert " ".join(TITLE.split()) in labels
    assert len({record["label"] for record in records}) < articles.cluster_id.nunique()
    assert labels[articles.title[a]] == labels[articles.title[b]]
    assert all(f"Trial: {record['label']}" in record["keywords"] for record in records)


def test_ris_has_types_sources_set_aside_marks_and_revman_study_names(format_1, tmp_path):
    change = "update trials.articles set is_set_aside = true, kind = 'conference_abstract' "
    run_export(copy_results(format_1, tmp_path, change + "where rowid = 3"), "--format=ris")
    records = rispy.load(tmp_path / "export" / "simulated-trials.ris", encoding="utf-8")
    [marked] = [record for record in records if "Set aside" in record["keywords"]]
    assert marked["type_of_reference"] == "ABST"
    assert all(record["unknown_tag"]["NS"] == [record["label"]] for record in records)
    sources = {name for record in records for name in record["name_of_database"].split("; ")}
    assert sources == set(query(tmp_path, "from trials.sources").name)


def test_pair_tables_are_in_a_workbook_only_if_named(format_1, tmp_path):
    progress = []
    with Results(format_1) as results:
        _, default = results.export(tmp_path, on_progress=lambda *rows: progress.append(rows))
        assert "pairs" not in openpyxl.load_workbook(default, read_only=True).sheetnames
        [named] = results.export(tmp_path, tables="pairs")
    assert openpyxl.load_workbook(named, read_only=True).sheetnames == ["About", "pairs"]
    assert progress == sorted(progress) and progress[-1][0] == progress[-1][1]


def test_invalid_requests_name_the_cause(markup_study, tmp_path):
    with pytest.raises(InputError, match=r"Did you mean 'responders\.balance'"):
        run_export(markup_study, "--table=responders.balanse")
    with pytest.raises(InputError, match="Run `evimart trials` first"):
        run_export(markup_study, "--format=ris")
    with pytest.raises(InputError, match="no results"):
        run_export(tmp_path)
