import os
import time
from itertools import pairwise

import pytest

from evimart.errors import InputError, RunError
from evimart.trials.pubmed import client, listing
from evimart.trials.pubmed.download import download_query
from tests.support import evimart, query
from tests.trials.samples import get_values, read_record_rows

DAY = "2020/05/06"
SLEEP, MONOTONIC = time.sleep, time.monotonic


@pytest.fixture(autouse=True)
def clock(pubmed, monkeypatch):
    """Return the times after each sleep, on a clock that only sleeping advances."""
    times = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: times[-1])
    monkeypatch.setattr(time, "sleep", lambda seconds: times.append(times[-1] + seconds))
    pubmed.entry_dates = dict.fromkeys(range(1, 451), DAY)
    return times


def read_pmids(path):
    return [int(pmid) for pmid in get_values(read_record_rows(path), "pmid")]


def test_records_come_in_batches_with_progress_and_tool_name(pubmed, tmp_path, capsys):
    assert read_pmids(download_query("knee", "me@example.org", tmp_path)) == list(range(1, 451))
    assert [tool for tool, _ in pubmed.requests] == ["esearch", *["efetch"] * 3]
    assert {(f["tool"], f["email"]) for _, f in pubmed.requests} == {("evimart", "me@example.org")}
    assert "PubMed: 400 of 450 records" in capsys.readouterr().err


@pytest.mark.parametrize(("key", "per_second"), [("", 3), ("made-up", 10)])
def test_requests_keep_to_the_rate(pubmed, clock, tmp_path, monkeypatch, key, per_second):
    monkeypatch.setenv("NCBI_API_KEY", key)
    download_query("knee", None, tmp_path)
    assert all(1 <= (b - a) * per_second < 1.1 for a, b in pairwise(clock[1:]))
    assert {fields.get("api_key", "") for _, fields in pubmed.requests} == {key}


def test_more_than_the_id_limit_even_on_one_day(pubmed):
    pubmed.entry_dates = dict.fromkeys(range(30_000_000, 30_012_000), DAY)
    pubmed.entry_dates |= {pmid: f"{1950 + pmid % 70}/01/01" for pmid in range(1, 3_000)}
    assert listing.list_pmids(client.Client(None), "knee")[0] == sorted(pubmed.entry_dates)


def test_a_list_short_of_the_count_is_refused(pubmed, tmp_path):
    pubmed.overcount = 1
    with pytest.raises(RunError, match="counted 451 records but listed 450"):
        download_query("knee", None, tmp_path)


def test_too_broad_a_query_is_refused_at_once(pubmed, tmp_path):
    pubmed.overcount = 5_000_000
    with pytest.raises(InputError, match="5,000,450 records"):
        download_query("pain", None, tmp_path)
    assert len(pubmed.requests) == 1


def test_transient_errors_are_retried(pubmed, clock, tmp_path):
    pubmed.faults = [
        (429, '{"error":"API rate limit exceeded"}', {"Retry-After": "7"}),
        (200, '{"esearchresult":{"ERROR":"Search Backend failed: Exception:\nread failed"}}', {}),
        (200, "<html>Maintenance</html>", {}),
        None,
        (502, "Bad gateway", {}),
        (200, "<eFetchResult><ERROR>Cannot retrieve</ERROR></eFetchResult>", {}),
        (200, "<PubmedArticleSet><PubmedArticle>", {}),
        (200, "<PubmedArticleSet>", {"Content-Length": "999"}),
    ]
    assert len(read_pmids(download_query("knee", None, tmp_path))) == 450
    assert clock[2] == 7


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((200, '{"esearchresult":{"ERROR":"Invalid query"}}', {}), "refuses the query"),
        ((400, '{"error":"API key invalid"}', {}), "NCBI_API_KEY"),
    ],
)
def test_input_errors_are_not_retried(pubmed, tmp_path, fault, message):
    pubmed.faults = [fault]
    with pytest.raises(InputError, match=message):
        download_query("knee", None, tmp_path)


def test_a_failed_download_resumes(pubmed, tmp_path):
    pubmed.faults = [None, None, *[(500, "", {})] * client.MAX_ATTEMPTS]
    with pytest.raises(RunError, match="HTTP 500"):
        download_query("knee", None, tmp_path)
    pubmed.requests.clear()
    assert read_pmids(download_query("knee", None, tmp_path)) == list(range(1, 451))
    assert len(pubmed.requests) == 2


def test_a_search_is_cached_for_a_day(pubmed, tmp_path):
    path = download_query("knee", None, tmp_path)
    pubmed.entry_dates[451] = DAY
    pubmed.requests.clear()
    assert len(read_pmids(download_query("knee", None, tmp_path))) == 450
    assert not pubmed.requests
    os.utime(path.with_name("listing.json"), (0, 0))
    assert len(read_pmids(download_query("knee", None, tmp_path))) == 451


def test_a_record_that_never_comes_is_reported(pubmed, tmp_path):
    pubmed.withheld = {7}
    records = read_record_rows(download_query("knee", None, tmp_path))
    assert len(records) == 450
    assert [record["pmid"] for record in records if record["problem"]] == ["7"]


def test_changes_to_the_query_are_printed_from_the_cache_too(pubmed, tmp_path, capsys):
    pubmed.notices = {
        "errorlist": {"fieldsnotfound": ["tiabb"]},
        "warninglist": {
            "phrasesignored": ["the"],
            "outputmessages": ["Restrictions achieved. start and count adjusted", "Unbalanced ("],
        },
        "querytranslation": "knee[All Fields]",
    }
    for _ in range(2):
        download_query("(the knee[tiabb]", None, tmp_path)
        assert capsys.readouterr().err.splitlines()[:4] == [
            "PubMed does not know the field tiabb",
            "PubMed ignored the",
            "PubMed says: Unbalanced (",
            "PubMed searched for: knee[All Fields]",
        ]


def test_the_command_publishes_an_empty_search(pubmed, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", SLEEP)
    monkeypatch.setattr(time, "monotonic", MONOTONIC)
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    process = evimart("trials", "--query", "unheardof", "--out", tmp_path)
    assert process.returncode == 0, process.stderr
    assert "PubMed does not know unheardof" in process.stderr
    assert set(query(tmp_path, "select count from trials.prisma")["count"]) == {0}
    assert "made-up-key" not in query(tmp_path, "from trials.run_info").to_csv()
