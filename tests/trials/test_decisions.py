import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from random import Random

import duckdb
import pyarrow as pa
import pytest

from evimart.errors import InputError
from evimart.io.results_file import connect_results
from evimart.trials.review import group_cache, search_index
from evimart.trials.review.actions import (
    confirm_study,
    move_report,
    record_decision,
    record_duplicate_decision,
    remove_report,
    rename_study,
    set_primary_report,
    undo_decision,
)
from evimart.trials.review.decisions import read_decisions, read_duplicate_decisions
from evimart.trials.review.decisions_file import edit_rows, read_rows
from evimart.trials.review.reviewed import DEFERRED_TABLES, open_reviewed
from evimart.trials.studies import grouping
from tests.support import evimart

HEADER = "article_id_a,article_id_b,decision"


@pytest.fixture
def output_directory(grouped, tmp_path):
    shutil.copy(grouped.out / "results.duckdb", tmp_path)
    return tmp_path


def are_grouped(output_directory, *pmids):
    with open_reviewed(output_directory).connection as reviewed:
        sql = "select count(distinct cluster_id) = 1 from trials.articles where pmid in ?"
        return reviewed.execute(sql, [list(map(str, pmids))]).fetchall()[0][0]


def build_articles(*identifiers):
    """Build the articles that decisions refer to, from each one's list of identifiers."""
    unknown = pa.nulls(len(identifiers), pa.string())
    return pa.table({"identifiers": identifiers, "pmid": unknown, "doi": unknown})


def read_saved_rows(output_directory):
    with (output_directory / "decisions.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fetch_tables(connection):
    tables = ("articles", "trials", "links", "registrations", "review_queue", "prisma", "decisions")
    return {t: sorted(map(repr, connection.sql(f"from trials.{t}").fetchall())) for t in tables}


def test_a_decision_shows_at_once_and_can_be_changed_and_undone(output_directory):
    replaced = record_decision(
        open_reviewed(output_directory), "pmid:1", "pmid:2", "different", "n"
    )
    assert not are_grouped(output_directory, 1, 2)
    [original] = read_saved_rows(output_directory)
    first = record_decision(open_reviewed(output_directory), "pmid:2", "pmid:1", "same")
    assert [row["decision"] for row in read_saved_rows(output_directory)] == ["", "same"]
    second = record_decision(open_reviewed(output_directory), "pmid:1", "pmid:4", "same")
    assert are_grouped(output_directory, 1, 2, 3, 4)
    undo_decision(open_reviewed(output_directory), second)
    undo_decision(open_reviewed(output_directory), first)
    assert read_saved_rows(output_directory) == [original]
    undo_decision(open_reviewed(output_directory), replaced)
    assert fetch_tables(open_reviewed(output_directory).connection) == fetch_tables(
        connect_results(output_directory)
    )


def test_regrouping_gives_the_tables_of_a_full_run(grouped, output_directory):
    with connect_results(output_directory) as results:
        pairs = results.sql(
            "(select article_id_a, article_id_b from trials.review_queue order by rank limit 8) "
            "union (select article_id_a, article_id_b from trials.links order by all limit 8) "
            "order by all"
        ).fetchall()
    random, search = Random(1), open_reviewed(output_directory)
    reviewed, deferred_tables = search.connection, cycle(DEFERRED_TABLES)

    def run_action(action, *arguments):
        decision_id = action(search, *arguments)
        search.apply_decisions()
        search.update_tables([next(deferred_tables)])
        return decision_id

    for a, b in pairs:
        run_action(record_decision, a, b, random.choice(["same", "different"]))
    first, second, third = reviewed.sql(
        "select study_id, list(article_id order by article_id) from trials.articles "
        "group by study_id order by count(*) desc, study_id limit 3"
    ).fetchall()
    mistake = run_action(record_decision, first[1][-1], "pmid:4", "same")
    run_action(remove_report, first[1][0])
    run_action(move_report, second[1][0], third[0])
    run_action(undo_decision, mistake)
    run_action(set_primary_report, third[1][-1])
    run_action(rename_study, third[0], "=SIMULIN's {{ trial }}")
    run_action(confirm_study, second[0])
    search.update_tables()
    live = fetch_tables(reviewed)
    assert live == fetch_tables(open_reviewed(output_directory).connection)
    assert live["trials"] != fetch_tables(connect_results(output_directory))["trials"]
    queued = reviewed.sql("select article_id_a, article_id_b from trials.review_queue")
    assert set(pairs).isdisjoint(queued.fetchall())

    process = evimart("trials", grouped.out, "--out", output_directory)
    assert process.returncode == 0, process.stderr
    assert fetch_tables(connect_results(output_directory)) == live
    (output_directory / "decisions.csv").unlink()
    undone, original = (
        fetch_tables(open_reviewed(output_directory).connection),
        fetch_tables(connect_results(grouped.out)),
    )
    for table in ("articles", "links", "registrations", "review_queue", "prisma"):
        assert undone[table] == original[table]
    search.apply_decisions()
    search.update_tables()
    assert fetch_tables(reviewed) == original


def test_a_restart_clusters_only_what_the_cache_lacks(output_directory, monkeypatch):
    monkeypatch.setattr(group_cache, "MAX_UNSAVED_ARTICLES", 0)
    monkeypatch.setattr(search_index, "MIN_CACHED_PAIRS", 0)
    search = open_reviewed(output_directory)
    [(other_id,)] = search.connection.sql(
        "select min(primary_article_id) from trials.trials "
        "where reports > 2 and label not like 'Xsim_ %'"
    ).fetchall()
    remove_report(search, other_id)
    decision_id = remove_report(search, "pmid:3")
    search.apply_decisions()
    search.update_tables()
    clustered_ids = []

    def build_groups(articles, *arguments, original=grouping.build_groups):
        clustered_ids.extend(articles["article_id"].to_pylist())
        return original(articles, *arguments)

    monkeypatch.setattr(grouping, "build_groups", build_groups)
    restarted = fetch_tables(open_reviewed(output_directory).connection)
    assert (restarted, clustered_ids) == (fetch_tables(search.connection), [])

    undo_decision(search, decision_id)
    record_decision(search, "pmid:1", "pmid:2", "different")
    restarted = fetch_tables(open_reviewed(output_directory).connection)
    assert "pmid:1" in clustered_ids
    assert other_id not in clustered_ids
    for path in (output_directory / ".evimart" / "review").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert fetch_tables(open_reviewed(output_directory).connection) == restarted
    assert other_id in clustered_ids


def test_a_freed_label_reaches_a_study_in_another_neighbourhood(output_directory):
    with duckdb.connect(output_directory / "results.duckdb") as connection:
        connection.execute("update trials.articles set authors = ['Smith, A.'], year = 2020")
    search = open_reviewed(output_directory)
    reports = search.connection.sql("""
        select max(article_id) from trials.articles inner join trials.trials using (cluster_id)
        where article_id <> primary_article_id and kind <> 'registry_entry'
        group by neighbourhood_id order by min(article_number) limit 3""").fetchall()
    decision_ids = []
    for (article_id,) in reports:
        decision_ids.append(remove_report(search, article_id))
        search.apply_decisions()
    query = "select label from trials.trials where label like 'Smith%' order by cluster_id"
    labels = [("Smith 2020",), ("Smith 2020 (2)",), ("Smith 2020 (3)",)]
    assert search.connection.sql(query).fetchall() == labels
    undo_decision(search, decision_ids[0])
    search.apply_decisions()
    assert search.connection.sql(query).fetchall() == labels[:2]


def test_rows_that_were_just_written_equal_those_parsed_from_the_file(tmp_path):
    with edit_rows(tmp_path) as rows:
        notes = [" =1 ", "'=1", 'a,"b"\r\nc\n', "é;\t", "NA"]
        rows += [{"article_id_a": "007", "note": note, "Qui": "Zoé"} for note in notes]
    written = read_rows(tmp_path)
    with (tmp_path / "decisions.csv").open("ab") as file:
        file.write(b"\r\n")  # so that the content is not the cached one
    assert read_rows(tmp_path) == written


@pytest.mark.parametrize(
    "reports",
    [
        "33100001,33100002",
        "33100001;10.5555/b",
        "PMID: 33100001 DOI: 10.5555/b",
        "33,100,001 33,100,002",
    ],
)
def test_the_reports_of_a_confirmed_study_may_have_any_separator(tmp_path, reports):
    (tmp_path / "decisions.csv").write_text(f'{HEADER},reports\n33100001,,confirm,"{reports}"\n')
    articles = build_articles(["pmid:33100001"], ["pmid:33100002", "doi:10.5555/b"])
    [row] = read_decisions(tmp_path, articles).to_pylist()
    assert row["reports"] == ["pmid:33100001", "pmid:33100002"]


def test_a_contradiction_is_refused_and_named(output_directory):
    record_decision(open_reviewed(output_directory), "pmid:1", "pmid:2", "same")
    record_decision(open_reviewed(output_directory), "pmid:2", "pmid:4", "same")
    with pytest.raises(InputError, match=r"(?s)row 2: pmid:2 and pmid:4 are the same.*different"):
        record_decision(open_reviewed(output_directory), "pmid:4", "pmid:1", "different")
    assert len(read_saved_rows(output_directory)) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{HEADER}\n1,2,same\n2,1,different", "contradicts itself"),
        (f"{HEADER}\n1,2,same\n{HEADER}\n2,1,different", "contradicts itself"),
        (f"1,2,same\n{HEADER}\npmid:3,4,same", "has decisions above its header"),
        (f"{HEADER}\n1,2,maybe", "row 1 below the header: 'maybe' must be one of same, diff"),
        (f"{HEADER}\n1,,same", "same needs article_id_a and article_id_b"),
        (f"{HEADER},format\n1,2,same,3", "has format 3"),
        ("a,b\n1,2", "no column 'article_id_a'"),
    ],
)
def test_a_faulty_file_is_named_and_left_as_it_is(output_directory, content, message):
    search = open_reviewed(output_directory)
    (output_directory / "decisions.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        open_reviewed(output_directory)
    with pytest.raises(InputError):
        record_decision(search, "pmid:3", "pmid:4", "same")
    assert (output_directory / "decisions.csv").read_text() == content


def test_a_file_from_a_spreadsheet_keeps_its_own_columns(output_directory):
    typed = (
        "Article ID A;Article ID B;Decision;Qui\r\n1;PMID: 4; Same ;Zoé\r\n;;;\r\n2;3;;later\r\n"
    )
    (output_directory / "decisions.csv").write_bytes(typed.encode("cp1252"))
    assert are_grouped(output_directory, 1, 4)
    record_decision(open_reviewed(output_directory), "pmid:4", "pmid:5", "different", note="=1+1")
    record_decision(open_reviewed(output_directory), "pmid:6", "pmid:7", "same")
    rows = read_saved_rows(output_directory)
    assert [row["Qui"] for row in rows] == ["Zoé", "later", "", ""]
    assert (rows[2]["note"], rows[2]["title_a"][:4]) == ("'=1+1", "'=To")


def test_tabs_at_once_lose_nothing(output_directory):
    with ThreadPoolExecutor(6) as pool:
        list(
            pool.map(
                lambda n: record_decision(
                    open_reviewed(output_directory), "pmid:1", f"pmid:{n}", "same"
                ),
                range(2, 8),
            )
        )
    assert len(read_saved_rows(output_directory)) == 6


def test_decisions_follow_articles_into_a_new_export(tmp_path):
    (tmp_path / "decisions.csv").write_text(
        f"{HEADER},other_ids_b\n"
        "https://doi.org/10.5555/A,pmid:2,same,citation:b\n"
        "nct99000001,pmid:3,same,doi:10.5555/a\n"
        "pmid:1,10.5555/a,different,\n"
    )
    articles = build_articles(["pmid:1", "doi:10.5555/a"], ["citation:b"], ["registry:NCT99000001"])
    actual = read_decisions(tmp_path, articles).select(["article_id_a", "article_id_b", "status"])
    assert [tuple(row.values()) for row in actual.to_pylist()] == [
        ("pmid:1", "citation:b", "applied"),
        ("registry:NCT99000001", "pmid:3", "not in this search"),
        ("pmid:1", "pmid:1", "one article"),
    ]


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        *(
            (typed, "applied")
            for typed in (
                *("33,123,450", "33.123.450", "33 123 450", "33\u00a0123\u00a0450", "33'123'450"),
                *("33123450.00", "33123450,0", "33,123,450.00", "'33123450", "033123450"),
                *("3.3123450E+07", "3,3123450E+07"),
            )
        ),
        ("3.31E+07", "PMID rounded by a spreadsheet"),
        ("3E+07", "PMID rounded by a spreadsheet"),
    ],
)
def test_a_pmid_that_a_spreadsheet_changed_is_read_or_reported(tmp_path, typed, status):
    (tmp_path / "decisions.csv").write_text(f'{HEADER}\n"{typed}",1,same\n', encoding="utf-8")
    articles = build_articles(["pmid:1"], ["pmid:33123450"], ["pmid:33100000"])
    [decision] = read_decisions(tmp_path, articles).to_pylist()
    assert decision["status"] == status
    assert (decision["article_id_a"] == "pmid:33123450") == (status == "applied")


def fetch_study(output_directory, pmid, columns="study_id, label, primary_article_id, reports"):
    with open_reviewed(output_directory).connection as reviewed:
        return reviewed.execute(
            f"select {columns} from trials.trials "
            "semi join (select study_id from trials.articles where pmid = ?) using (study_id)",
            [str(pmid)],
        ).fetchall()[0]


def test_actions_keep_the_study_id_and_can_be_undone(output_directory):
    study_id, *_ = original = fetch_study(output_directory, 2)
    decision_ids = [
        set_primary_report(open_reviewed(output_directory), "pmid:1"),
        rename_study(open_reviewed(output_directory), study_id, " SIMULIN  knee "),
        remove_report(open_reviewed(output_directory), "pmid:3"),  # and its retraction notice
        move_report(open_reviewed(output_directory), "pmid:5", study_id),
        confirm_study(open_reviewed(output_directory), study_id),
    ]
    assert fetch_study(output_directory, 2) == (study_id, "SIMULIN knee", "pmid:1", 4)
    assert fetch_study(output_directory, 2, "is_confirmed, is_primary_chosen") == (True, True)
    assert fetch_study(output_directory, 3)[1:] == ("Xsimc 2011", "pmid:3", 2)
    with pytest.raises(InputError, match=f"belongs to study {study_id}"):
        rename_study(
            open_reviewed(output_directory), fetch_study(output_directory, 4)[0], "SIMULIN knee"
        )
    for decision_id in reversed(decision_ids):
        undo_decision(open_reviewed(output_directory), decision_id)
    assert fetch_study(output_directory, 2) == original


def test_a_label_follows_the_report_that_it_cites(output_directory):
    study_id, label, *_ = fetch_study(output_directory, 2)
    remove_report(open_reviewed(output_directory), "pmid:2")
    assert fetch_study(output_directory, 1)[:2] == (study_id, "Xsimc 2011")
    assert fetch_study(output_directory, 2)[1] == label


def test_decisions_on_duplicates_wait_for_a_run_and_join_no_groups(output_directory):
    record_duplicate_decision(
        open_reviewed(output_directory), "pmid:1", "pmid:4", is_duplicate=False
    )
    record_duplicate_decision(
        open_reviewed(output_directory), "pmid:4", "pmid:1", is_duplicate=True
    )
    [decision] = read_duplicate_decisions(output_directory)
    assert (decision.is_duplicate, decision.identifiers_a[0]) == (True, "pmid:4")
    assert not are_grouped(output_directory, 1, 4)
    with open_reviewed(output_directory).connection as reviewed:
        assert reviewed.sql("select status from trials.decisions").fetchall() == [
            ("awaits the next run",)
        ]


def test_format_1_results_and_decisions_are_migrated(output_directory):
    with duckdb.connect(output_directory / "results.duckdb") as connection:
        for table, columns in {
            "articles": "study_id is_confirmed version_of_article_id trial_names trial_series "
            "conditions is_secondary_analysis centrality mentions_platform_trial",
            "trials": "study_id default_label is_confirmed is_primary_chosen has_main_results "
            "is_platform_trial",
            "decisions": "decision_id label reports title_a title_b",
            "review_queue": "expected_gain",
        }.items():
            for column in columns.split():
                connection.execute(f"alter table trials.{table} drop column {column}")
        connection.execute("drop table trials.changes; drop table trials.retired_studies")
    (output_directory / "decisions.csv").write_text(
        f"\ufeff{HEADER},note,title_a,title_b,decided_at,other_ids_a,other_ids_b,format\r\n"
        "pmid:1,pmid:4,same,'=knee,A,B,2026-01-02T03:04:05+00:00,citation:1,citation:4,1\r\n",
        encoding="utf-8",
        newline="",
    )
    [before] = read_saved_rows(output_directory)
    study_id = fetch_study(output_directory, 4)[0]
    rename_study(open_reviewed(output_directory), study_id, "SIMULIN")
    assert fetch_study(output_directory, 1) == (study_id, "SIMULIN", "pmid:2", 6)
    after, added = read_saved_rows(output_directory)
    assert after == before | {"label": "", "reports": ""}
    assert added["format"] == "2"
