import zipfile

import pyarrow.compute as pc
import pytest

from evimart.errors import InputError
from evimart.trials.collection import read_records
from evimart.trials.duplicates.articles import assign_articles
from evimart.trials.screening.matching import import_screening
from tests.support import evimart
from tests.trials.samples import TITLE, build_ris, fetch_rows, get_values, save_file

PAPER = {"AU": "Xsima, Ann", "JF": "Sim Med", "PY": 2019, "VL": 7, "SP": 120}
ROW = f'"{TITLE}","Xsima, A.",Sim Med,2019,7,120'
COLUMNS = "Title,Authors,Journal,Year,Volume,Pages"


def import_decisions(directory, name, content, search=None):
    path = save_file(directory, search or build_ris(**PAPER, PM=1), "search.ris")
    records = read_records([path]).filter(pc.field("record_id").is_valid())
    article_ids = assign_articles(records).sort_by("record_id")["article_id"]
    paths = [save_file(directory, content, name)] if name else []
    records = records.append_column("article_id", article_ids)
    return import_screening(records, paths, directory).to_pylist()


def build_rayyan(*votes, suffix=""):
    pairs = ", ".join(f'""Reviewer {n}""=>""{vote}""' for n, vote in enumerate(votes))
    return f'{COLUMNS},notes\n{ROW},"RAYYAN-INCLUSION: {{{pairs}}}{suffix}"\n'


COVIDENCE = f"{COLUMNS},Covidence #,Notes\n{ROW},#1,"
CASES = [
    ("a.csv", build_rayyan("Included", "Included"), ("Rayyan", "included", None, None)),
    ("a.csv", build_rayyan("Included", "Excluded"), ("Rayyan", "conflict", None, None)),
    ("abstracts.csv", build_rayyan("Maybe"), ("Rayyan", "undecided", "title_abstract", None)),
    (
        "full text.csv",
        build_rayyan("Excluded", suffix=" | RAYYAN-EXCLUSION-REASONS: wrong drug | USER-NOTES: x"),
        ("Rayyan", "excluded", "full_text", "wrong drug"),
    ),
    ("review_1_included_csv_2024.csv", COVIDENCE, ("Covidence", "included", "full_text", None)),
    ("review_1_select_csv_2024.csv", COVIDENCE, ("Covidence", "undecided", "full_text", None)),
    ("irrelevant.csv", COVIDENCE, ("Covidence", "excluded", "title_abstract", None)),
    (
        "renamed.csv",
        COVIDENCE + "Exclusion reason: Wrong design; a note",
        ("Covidence", "excluded", "full_text", "Wrong design"),
    ),
    (
        "a.csv",
        f"{COLUMNS},asreview_label\n{ROW},0",
        ("ASReview", "excluded", "title_abstract", None),
    ),
    ("a.csv", f"{COLUMNS},included\n{ROW},-1", ("ASReview", "undecided", "title_abstract", None)),
    *(
        (
            "a.csv",
            f"{COLUMNS},included\n{ROW},{label}",
            ("ASReview", decision, "title_abstract", None),
        )
        for decision, labels in {
            "included": ("Y", "WAHR"),
            "excluded": ("N", "not_included", "Exclude - wrong drug"),
            "undecided": ("unscreened",),
        }.items()
        for label in labels
    ),
    ("excluded_titles.csv", COVIDENCE, ("Covidence", "excluded", "title_abstract", None)),
    (
        "review_1_excluded_csv_2024.csv",
        build_rayyan("Included"),
        ("Covidence", "excluded", "full_text", None),
    ),
    (
        "excluded.csv",
        build_rayyan("Included", suffix=" Exclusion reason: Wrong dose;"),
        ("Covidence", "excluded", "full_text", "Wrong dose"),
    ),
    *(
        (name, f"{COLUMNS},{columns}\n{ROW},{cells}", ("Spreadsheet", *expected))
        for name, columns, cells, *expected in [
            ("included.csv", "Decision", "Exclude", "excluded", "full_text", None),
            ("included.csv", "Decision", "Include", "included", "full_text", None),
            ("included.csv", "Include?", "maybe", "undecided", "full_text", None),
            ("included.csv", "Exclude (Y/N)", "Y", "excluded", "full_text", None),
            ("included.csv", "Reason for exclusion", "Dose", "excluded", "full_text", "Dose"),
            ("review_1_included_csv.csv", "decision", "no", "excluded", "full_text", None),
            (
                "a.csv",
                "Decision,Decision date,Exclusion reason",
                "1,2020,NA",
                "included",
                None,
                None,
            ),
            ("a.csv", "Decision AB,Decision CD", "yes,no", "conflict", None, None),
            ("a.csv", "Decision AB,Final decision", "yes,no", "excluded", None, None),
            ("a.csv", "Full-text decision,TiAb screening", "no,yes", "excluded", "full_text", None),
            ("a.csv", "FT decision,AbstractDecision", ",yes", "included", "title_abstract", None),
        ]
    ),
    *(
        (f"{name}.csv", f"{COLUMNS},{column}\n{ROW},{cell}", ("Covidence", name, "full_text", None))
        for name, column, cell in [
            ("included", "Decision", ""),
            ("included", "Abstract decision", "Include"),
            ("excluded", "Abstract decision", "Include"),
        ]
    ),
    (
        "a.ris",
        build_ris(**PAPER, N1="ASReview_relevant"),
        ("ASReview", "included", "title_abstract", None),
    ),
]


@pytest.mark.parametrize(("name", "content", "expected"), CASES)
def test_each_tools_decisions(tmp_path, name, content, expected):
    rows = import_decisions(tmp_path, name, content)
    assert get_values(rows, "tool", "decision", "stage", "reason", "article_id") == [
        (*expected, "pmid:1")
    ]


@pytest.mark.parametrize(
    "name",
    [
        "list.csv",
        "not included.csv",
        "included and excluded.csv",
        "non-included.csv",
        "to_be_included.csv",
    ],
)
def test_a_file_without_decisions_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} holds no screening decision"):
        import_decisions(tmp_path, name, COVIDENCE)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", f"{COLUMNS},included\n{ROW},x", "the screening label 'x' must be"),
        ("included.csv", f"{COLUMNS},Decision\n{ROW},ask", "the screening label 'ask' must be"),
        ("excluded.csv", f"{COLUMNS},Decision\n{ROW},yes", "its row has it as included, but"),
        ("excluded at screening.csv", COVIDENCE, "the file's name does not say which stage"),
        ("included_round1.csv", COVIDENCE, "the file's name does not say which stage"),
        ("excluded.csv", build_rayyan("Included"), "Rayyan has it as included, but the file's"),
    ],
)
def test_an_ambiguous_decision_stops_the_run(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}, record 1: {message}"):
        import_decisions(tmp_path, name, content)


def test_rayyans_archive_of_records_that_evimart_exported(tmp_path):
    note = 'RAYYAN-INCLUSION: {"Reviewer"=>"Included"}'
    with zipfile.ZipFile(path := tmp_path / "rayyan.zip", "w") as archive:
        archive.writestr("articles.ris", build_ris(**PAPER, DP="evimart", N1=note))
        archive.writestr("customizations_log.csv", "created_at,user_id,key,value\n1,2,included,1")
    rows = import_decisions(tmp_path, path.name, path.read_bytes())
    assert get_values(rows, "article_id", "decision") == [("pmid:1", "included")]


def test_decisions_in_the_searchs_own_files(tmp_path):
    search = build_ris(PM=1, N1="ASReview_irrelevant") + build_ris(PM=2)
    rows = import_decisions(tmp_path, None, None, search)
    assert get_values(rows, "article_id", "decision") == [("pmid:1", "excluded")]


def test_a_decision_column_in_a_databases_export_is_no_screening_decision(tmp_path):
    assert not import_decisions(tmp_path, None, None, f"{COLUMNS},Decision\n{ROW},Authorised")


def test_a_record_that_matches_no_one_article_is_left_unmatched(tmp_path):
    search = build_ris(**PAPER, PM=1) + build_ris(**PAPER, PM=2)
    content = build_ris(**PAPER) + build_ris(TI="Hips") + build_ris(**PAPER, PM=2)
    rows = import_decisions(tmp_path, "included.ris", content, search)
    assert get_values(rows, "article_id") == [None, None, "pmid:2"]


def test_a_real_covidence_list_matches_its_own_records(shared, tmp_path):
    content = (shared / "data" / "exports" / "covidence.csv").read_bytes()
    rows = [
        row
        for row in import_decisions(tmp_path, "excluded.csv", content, content)
        if row["file"] == "excluded.csv"
    ]
    assert len(rows) == 362
    assert all(get_values(rows, "article_id"))
    assert rows[0]["reason"] == "Healthy volunteer"


def test_only_reports_with_a_full_text_decision_count_as_included(tmp_path):
    def build_records(*pmids, note=None):
        return "".join(build_ris(TI=f"Trial {n}", PM=n, N1=note) for n in pmids)

    search = save_file(tmp_path, build_records(1, 2, 3, 4, 4, 5, 5), "search.ris")
    (screening := tmp_path / "screening").mkdir()
    save_file(screening, build_records(1, 2, 3, 4, 5, note="ASReview_relevant"), "first.ris")
    save_file(screening, build_records(1, 4), "included.ris")
    excluded = build_records(3, 5, note="Exclusion reason: Duplicate publication;")
    excluded += build_records(4, note="Exclusion reason: Duplicate;")
    save_file(screening, excluded, "excluded.ris")
    process = evimart("trials", search, "--screening", screening, "--out", out := tmp_path / "out")
    assert process.returncode == 0, process.stderr
    decisions = fetch_rows(out, "select screening_decision from trials.articles order by pmid")
    assert decisions == [("included",), ("undecided",), ("excluded",), ("included",), ("excluded",)]
    counts = dict(fetch_rows(out, "select stage, count from trials.prisma"))
    stages = ("screened", "excluded_full_text", "awaiting_decision", "included_reports")
    assert [counts[stage] for stage in stages] == [5, 2, 1, 2]
