import random
import shutil
import subprocess
import sys
import time

import duckdb
import pytest

from evimart.errors import InputError
from evimart.io.results_file import connect_results
from evimart.paths import get_results_path
from evimart.runner.publish import PublishedTable, publish_tables
from tests.support import ROOT


def publish_job(out, job, run_number, rows=3):
    """Publish two tables that must always be of one run_number."""
    with duckdb.connect() as build:
        build.execute(f"create schema {job}")
        for name in "ab":
            build.execute(
                f"create table {job}.{name} as select {run_number} as run_number, "
                f"hash(range) as noise from range({rows})"
            )
        columns = {"run_number": "The run's number."}
        tables = [PublishedTable(f"{job}.{n}", job, n, "It's a table.", columns) for n in "ab"]
        publish_tables(build, out, tables)


def get_run_numbers(results, job):
    both = f"select run_number from {job}.a union select run_number from {job}.b"
    return [run_number for (run_number,) in results.execute(both).fetchall()]


def start_publisher(out, program):
    head = "import sys, pathlib; from tests.runner.test_publish import publish_job\n"
    command = [sys.executable, "-c", f"{head}out = pathlib.Path(sys.argv[1])\n{program}", str(out)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_a_job_keeps_the_other_job_and_the_users_own_tables(tmp_path):
    out = tmp_path / "it's é"
    publish_job(out, "trials", 1)
    publish_job(out, "responders", 1)
    with duckdb.connect(get_results_path(out)) as connection:
        connection.execute("create table notes as select 'mine' as note")
        connection.execute("create view runs as select run_number from responders.a")
    before = connect_results(out)
    publish_job(out, "responders", 2)

    after = connect_results(out)
    assert (get_run_numbers(before, "responders"), get_run_numbers(after, "responders")) == (
        [1],
        [2],
    )
    assert get_run_numbers(after, "trials") == [1]
    assert after.execute("select * from notes, runs limit 1").fetchall() == [("mine", 2)]
    described = after.execute(
        "select t.comment, c.comment from duckdb_tables() t join duckdb_columns() c "
        "using (table_oid) where column_name = 'run_number'"
    )
    assert described.fetchall() == [("It's a table.", "The run's number.")] * 4


def test_only_results_that_differ_are_archived(tmp_path):
    for job, run_number in ("trials", 1), ("responders", 1), ("trials", 1), ("trials", 2):
        publish_job(tmp_path, job, run_number)
    [archive] = tmp_path.glob("previous-results/2*")
    assert get_run_numbers(connect_results(archive), "trials") == [1]
    assert get_results_path(archive).stat().st_mode & 0o777 == 0o600


def test_a_log_left_by_a_crashed_writer_is_not_replayed_on_new_results(tmp_path):
    publish_job(tmp_path, "trials", 1)
    log = tmp_path / "results.duckdb.wal"
    with duckdb.connect(get_results_path(tmp_path)) as writer:
        shutil.copy(get_results_path(tmp_path), tmp_path / "crashed")
        writer.execute("insert into trials.a values (7, 0)")
        left = log.read_bytes()
    (tmp_path / "crashed").replace(get_results_path(tmp_path))
    log.write_bytes(left)
    publish_job(tmp_path, "trials", 2)
    assert get_run_numbers(connect_results(tmp_path), "trials") == [2]


def test_readers_see_whole_results_while_two_publishers_race_and_are_killed(tmp_path):
    jobs = ("responders", "trials")
    for job in jobs:
        publish_job(tmp_path, job, 0)
    delays = random.Random(1)
    for _ in range(2):
        loop = "for n in range(1, 500): publish_job(out, '{}', n, 50_000); print(flush=True)"
        running = [start_publisher(tmp_path, loop.format(job)) for job in jobs]
        try:
            assert all(process.stdout.readline() for process in running)
            until = time.monotonic() + delays.uniform(0.3, 0.8)
            while time.monotonic() < until:
                with connect_results(tmp_path) as results:
                    assert [len(get_run_numbers(results, job)) for job in jobs] == [1, 1]
        finally:
            for process in running:
                process.kill()
                process.communicate()
        assert all(get_run_numbers(connect_results(tmp_path), job)[0] > 0 for job in jobs)
    publish_job(tmp_path, "trials", -1)
    assert get_run_numbers(connect_results(tmp_path), "trials") == [-1]


def test_a_full_disk_leaves_the_last_results_and_no_draft(tmp_path):
    pytest.importorskip("resource")
    publish_job(tmp_path, "trials", 1)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))\n"
    _, error = start_publisher(
        tmp_path, limit + "publish_job(out, 'trials', 2, 500_000)"
    ).communicate()
    assert b"File too large" in error
    assert get_run_numbers(connect_results(tmp_path), "trials") == [1]
    assert not list(tmp_path.glob(".evimart/scratch/*"))


@pytest.mark.parametrize(
    ("change", "message"),
    [("update format set version = 99", "newer evimart"), ("drop table format", "move it away")],
)
def test_a_file_that_is_not_ours_to_replace_is_left_alone(tmp_path, change, message):
    publish_job(tmp_path, "trials", 1)
    with duckdb.connect(get_results_path(tmp_path)) as writer:
        writer.execute(change)
    content = get_results_path(tmp_path).read_bytes()
    with pytest.raises(InputError, match=message):
        publish_job(tmp_path, "trials", 2)
    assert get_results_path(tmp_path).read_bytes() == content
