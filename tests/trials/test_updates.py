"""A review that is updated: saved files and settings, screening, and each source's counts."""

import json
from types import SimpleNamespace

import duckdb
import pytest

from evimart.demo.literature import write_search
from evimart.errors import InputError
from evimart.paths import get_results_path
from evimart.trials.review.actions import remove_report, rename_study
from evimart.trials.review.reviewed import open_reviewed
from evimart.trials.saved_search import resolve_search, serialize_search
from tests.support import evimart, query
from tests.trials.samples import build_ris, fetch_changes, fetch_rows, fetch_studies, save_file


def save_run_info(directory, rows):
    get_results_path(directory).unlink(missing_ok=True)
    with duckdb.connect(get_results_path(directory)) as connection:
        connection.execute("create table format as select 1 as version; create schema trials")
        connection.execute("create table trials.run_info (kind text, name text, value text)")
        connection.executemany("insert into trials.run_info values (?, ?, ?)", rows)


def save_search(directory, **keys):
    search, _ = resolve_search(keys, directory)
    save_run_info(directory, [("saved", "search", serialize_search(search, directory))])


@pytest.fixture
def review(tmp_path):
    (directory := tmp_path / "review").mkdir()
    for name in ("a.ris", "b.ris"):
        save_file(directory, build_ris(), name)
    save_search(directory, files=[directory / "a.ris"], query="knee", threshold=0.4)
    return directory


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, (["a.ris"], "knee", 0.4)),
        ({"threshold": 0.6}, (["a.ris"], "knee", 0.6)),
        ({"reset": True}, (["a.ris"], "knee", None)),
        ({"add_files": ["b.ris", "a.ris"]}, (["a.ris", "b.ris"], "knee", 0.4)),
        ({"files": ["b.ris"]}, (["b.ris"], None, 0.4)),
        ({"query": "hip"}, ([], "hip", 0.4)),
        (None, ([], None, None)),
    ],
)
def test_keys_that_are_not_given_come_from_the_last_run(review, monkeypatch, keys, expected):
    monkeypatch.chdir(review)
    search, _ = resolve_search(keys, review)
    assert ([file.name for file in search.files], search.query, search.threshold) == expected
    assert search.simulated == (keys is None)


def test_results_that_are_moved_alone_still_find_their_files(review, tmp_path):
    get_results_path(review).move_into(tmp_path)
    assert resolve_search({}, tmp_path)[0].files == [review / "a.ris"]


def test_a_missing_file_is_named(review):
    (review / "a.ris").unlink()
    with pytest.raises(InputError, match=r"a\.ris, which the last run read, no longer exists"):
        resolve_search({}, review)
    assert resolve_search({"files": [review / "b.ris"]}, review)[1] == ["threshold"]


@pytest.mark.parametrize(("stored", "expected"), [("0.28", None), ("0.4", 0.4)])
def test_results_of_version_0_2(review, stored, expected):
    settings = {"files": f'["{review / "a.ris"}"]', "query": None, "model": "default"}
    settings |= {"threshold": stored, "adapt": "false", "min_trial_probability": "0.5"}
    save_run_info(review, [("setting", *item) for item in settings.items()])
    search, _ = resolve_search({}, review)
    assert (search.files, search.threshold) == ([review / "a.ris"], expected)
    assert (search.adapt, search.min_trial_probability) == (False, 0.5)


def build_report(pmid, title, **tags):
    return build_ris(PM=pmid, TI=title, AU=f"Xsim{pmid}, A", JF="Sim Med", PY=2020, **tags)


MAIN = build_report(1, "Simulin for knee pain", AB="NCT99000001", VL=7, SP=1)
SECONDARY = build_report(2, "Costs of simulin", AB="Registered as EudraCT 2018-009901-11.")
UNRELATED = build_report(3, "Tea for insomnia", TY="CHAP")
NEAR_MATCHES = "".join(
    build_ris(TI="Walking for hip pain in older adults", AU="Xsimw, B", JF="Sim", VL=2, SP=page)
    for page in (5, 50)
)
YOGA = {"TI": "Yoga for asthma", "AU": "Xsimy, C", "JF": "Sim", "VL": 1, "SP": 9}
COPIES = build_ris(**YOGA, PM=4) + build_ris(**YOGA)


def build_record(name, author, numbers="", **fields):
    title = f"{name.capitalize()}mab for {name}itis"
    record = {"doi": f"10.5555/{name}", "title": title, "authors": [author], "year": "2020"}
    return record | {"abstract": f"Registered as {numbers}." if numbers else None} | fields


KEPT_RECORDS = [
    build_record("mira", "Okafor, N", "NCT99000011"),
    build_record("nora", "Holt, I", "NCT99000011", year="2021"),
    build_record("opal", "Brandt, E", "NCT99000011", year="2022"),
    build_record("pika", "Quist, O", "NCT99000012"),
    build_record("rolo", "Osei, K", "ISRCTN99000012"),
]
FIRST_RECORDS = [build_record("sumo", "Duarte, R"), build_record("tiko", "Tanaka, H")]
SECOND_RECORDS = [
    build_record("tiko", "Tanaka, H", pmid="99000007"),  # gains a PMID, and so another id
    build_record("alba", "Okafor, B"),  # sorts first, and has a label that is taken
    build_record("bora", "Duarte, A"),  # has the label of a study that is removed
    build_record("cato", "Marchetti, L", "NCT99000012 and ISRCTN99000012"),
]


def save_records(directory, records):
    return save_file(directory, "\n".join(map(json.dumps, KEPT_RECORDS + records)), "edited.jsonl")


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    """Run a search, move its directory, edit one file, and add exports and decisions."""
    first = tmp_path_factory.mktemp("updates") / "before"
    first.mkdir()
    search = save_file(first, MAIN + SECONDARY + UNRELATED + NEAR_MATCHES + COPIES, "database.ris")
    edited = save_records(first, FIRST_RECORDS)
    process = evimart("trials", search, edited, "--threshold", 0.99, "--out", first)
    assert process.returncode == 0, process.stderr
    before = fetch_studies(first)
    assert not fetch_changes(first)
    [queued] = query(first, "from trials.duplicate_queue").itertuples()
    [[record_key]] = fetch_rows(
        first, "select record_key from trials.records where position = 7 and file = 'database.ris'"
    )
    out = first.rename(first.with_name("after"))
    decision = f"{queued.article_id_a},{queued.article_id_b},duplicate"
    decision += f"\n{record_key},pmid:4,not_duplicate"
    save_file(out, f"article_id_a,article_id_b,decision\n{decision}", "decisions.csv")
    remove_report(open_reviewed(out), "doi:10.5555/opal")
    rename_study(open_reviewed(out), before["doi:10.5555/mira"][0], "MIRA")
    save_records(out, SECOND_RECORDS)
    for directory in ("new", "screening"):
        (out / directory).mkdir()
    entry = "NCT Number,Study Title,Other IDs\nNCT99000001,Simulin,2018-009901-11|NCT99000002"
    save_file(out, entry, "new/register.csv")
    save_file(out, MAIN, "new/second.ris")
    save_file(out, MAIN, "screening/review_1_included_ris_1.ris")
    save_file(out, SECONDARY, "new/review_1_excluded_ris_1.ris")  # among the search's files
    save_file(out, UNRELATED + MAIN, "screening/review_1_irrelevant_ris_1.ris")
    process = evimart(
        "trials", "--add", out / "new", "--screening", out / "screening", "--out", out
    )
    assert process.returncode == 0, process.stderr
    return SimpleNamespace(out=out, stdout=process.stdout, before=before)


def test_a_moved_review_keeps_its_files_and_settings(updated):
    out = updated.out
    assert fetch_rows(out, "select value from trials.run_info where name = 'threshold'") == [
        ("0.99",)
    ]
    assert fetch_rows(
        out,
        "select file, source_type, records, reports, unique_reports, pmid_share "
        "from trials.sources order by file",
    ) == [
        ("database.ris", "database", 7, 6, 5, 4 / 7),
        ("edited.jsonl", "database", 9, 9, 9, 1 / 9),
        ("new/register.csv", "register", 1, 1, 1, 0),
        ("new/review_1_excluded_ris_1.ris", "database", 1, 0, 0, 1),
        ("new/second.ris", "database", 1, 1, 0, 1),
    ]


def test_prisma_counts(updated):
    out = updated.out
    assert dict(fetch_rows(out, "select stage, count from trials.prisma where count > 0")) == {
        **{"studies": 11, "several_reports": 3},
        **{"records": 18, "database_records": 17, "register_records": 1, "duplicates": 2},
        **{"reports": 16, "screened": 3},
        **{"excluded_screening": 1, "excluded_full_text": 1},
        **{"included_reports": 1, "included_studies": 1},
    }
    assert fetch_rows(out, "from trials.duplicate_queue") == []


def test_a_secondary_id_joins_reports_and_the_excluded_one_is_flagged(updated):
    out, printed = updated.out, updated.stdout
    [(reports, numbers)] = fetch_rows(
        out, "select reports, registry_numbers from trials.trials where has_excluded_report"
    )
    assert (reports, list(numbers)) == (3, ["2018-009901-11", "NCT99000001"])
    assert "Excluded reports of included studies: 1\n  Xsim1 2020: pmid:2\n" in printed


def is_of_database(change):
    """Test whether a change is to a study of database.ris, whose authors are all Xsim."""
    return "Xsim" in str(change[2:])


def test_an_update_keeps_ids_and_labels_and_lists_what_changed(updated):
    before, after = updated.before, fetch_studies(updated.out)
    assert after["pmid:99000007"] == before["doi:10.5555/tiko"]
    assert after["doi:10.5555/nora"] == (before["doi:10.5555/nora"][0], "MIRA")
    assert after["doi:10.5555/rolo"] == after["doi:10.5555/cato"] == before["doi:10.5555/pika"]
    new = [after[f"doi:10.5555/{name}"] for name in ("alba", "bora", "opal")]
    assert [label for _, label in new] == ["Okafor 2020 (2)", "Duarte 2020 (2)", "Brandt 2022"]
    assert min(study_id for study_id, _ in new) > max(study_id for study_id, _ in before.values())
    changes = fetch_changes(updated.out, "change, article_id, label, previous_label")
    assert {row for row in changes if not is_of_database(row)} == {
        ("new_report", "doi:10.5555/alba", "Okafor 2020 (2)", None),
        ("new_report", "doi:10.5555/bora", "Duarte 2020 (2)", None),
        ("new_report", "doi:10.5555/cato", "Quist 2020", None),
        ("removed_report", "doi:10.5555/sumo", None, "Duarte 2020"),
        ("moved_report", "doi:10.5555/rolo", "Quist 2020", "Osei 2020"),
        ("moved_report", "doi:10.5555/opal", "Brandt 2022", "Okafor 2020"),
        ("new_study", None, "Okafor 2020 (2)", None),
        ("new_study", None, "Duarte 2020 (2)", None),
        ("removed_study", None, None, "Duarte 2020"),
        ("merge", None, "Quist 2020", "Osei 2020"),
        ("split", None, "Brandt 2022", "Okafor 2020"),
    }
    retired = query(
        updated.out, "from trials.retired_studies where label not like 'Xsim%' order by label"
    )
    assert list(retired["label"]) == ["Duarte 2020", "Osei 2020"]


def test_a_record_that_is_parted_from_its_duplicate_is_a_new_report(updated):
    sql = "select title from trials.changes where change = 'new_report' and label like 'Xsim%'"
    assert sorted(fetch_rows(updated.out, sql)) == [("Simulin",), ("Yoga for asthma",)]


def test_reference_types(updated):
    out = updated.out
    types = dict(fetch_rows(out, "select article_id, reference_type from trials.articles"))
    assert [types[id_] for id_ in ("pmid:1", "pmid:3", "registry:NCT99000001")] == [
        *("JOUR", "CHAP", "ELEC")
    ]


def test_a_search_of_simulated_files_alone_says_that_it_is_simulated(tmp_path):
    write_search(directory := tmp_path / "search", trials=3)
    assert resolve_search({"files": [directory]}, tmp_path)[0].simulated
    (directory / "own.ris").write_text("TY  - JOUR\nTI  - A trial\nER  - \n")
    assert not resolve_search({"files": [directory]}, tmp_path)[0].simulated
