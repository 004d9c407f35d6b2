"""The public Python API."""

import os
import re
import signal
import stat
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import altair as alt
import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from filelock import FileLock

import evimart
from evimart.io.conventions import Conventions
from evimart.io.data_frames import write_data_frame
from evimart.io.tables import read_table
from tests.runner.inputs import write_inputs
from tests.support import ROOT, dbt, query

KEYS = {"treatment": "a", "treated": 1, "outcome": "y", "success": 1, "covariates": ["x"]}


def get_process_state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    return handlers, tempfile.gettempdir(), environment, os.getcwd()  # noqa: PTH109


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_documented_notebook_example_finds_the_simulated_effect(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "python.md").read_text()
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], namespace)
    effect = namespace["overall"].set_index("estimator").loc["doubly_robust"]
    assert effect.ci_low < 0.25 * 0.4 < effect.ci_high
    assert isinstance(namespace["chart"], alt.TopLevelMixin)
    assert (tmp_path / "results" / "report.html").exists()
    assert not list(tmp_path.rglob("*.parquet"))


def test_both_jobs_run_from_threads_and_leave_the_process_as_it_was(tmp_path):
    write_inputs(tmp_path)
    before, events = get_process_state(), []
    with ThreadPoolExecutor() as pool:
        frame = pa.table({"a": [1, 0, 0], "y": [1, 1, 0], "x": [3, 4, 5]})
        study = pool.submit(evimart.run_study, frame, tmp_path / "out", **KEYS)
        search = pool.submit(
            evimart.group_articles,
            tmp_path / "one.ris",
            tmp_path / "out",
            on_progress=events.append,
        )
    assert study.result().get_table("responders.cohort").count().execute() == 3
    assert search.result().get_table("trials.articles").count().execute() == 1
    assert events[-1].model_index == events[-1].model_count > 10
    assert get_process_state() == before
    with FileLock(tmp_path / "out" / ".evimart" / "run.lock", blocking=False):
        assert evimart.open_results(tmp_path / "out").has_job("responders")


def test_replaced_results_are_private_recoverable_and_never_simulated(tmp_path, caplog):
    study, out = write_inputs(tmp_path) / "study.yml", tmp_path / "out"
    path = out / "results.duckdb"
    first = evimart.run_study(study, out)
    assert get_mode(path) == 0o600
    assert first.get_table("responders.run_info").filter(lambda t: t.name == "engine").to_pandas()[
        "value"
    ].tolist() == ["duckdb"]
    path.chmod(0o640)
    (out / "report.html").write_text("the first study")

    evimart.run_study(study, out, treated=0)
    [archive] = (out / "previous-results").glob("2*")
    assert str(archive) in caplog.text
    assert get_mode(path) == 0o640
    assert not (out / "report.html").exists()
    assert (archive / "report.html").read_text() == "the first study"
    settings = [evimart.open_results(d).get_settings("responders") for d in (archive, out)]
    assert [values["treated"] for values in settings] == ["1", "0"]

    content = path.read_bytes()
    with pytest.raises(evimart.InputError, match="results from real data"):
        evimart.run_study(study, out, simulated=True)
    study.write_text(study.read_text() + "simulated: true\n")
    process = dbt("run", out=out, study=study, cohort="none")
    assert (process.returncode, "results from real data" in process.stdout) == (1, True)
    assert path.read_bytes() == content


def test_the_results_file_has_a_storage_version_that_duckdb_1_reads(demo):
    [tags] = query(demo, "select tags from duckdb_databases() where database_name = 'results'").tags
    assert tags["storage_version"].startswith("v1.2")


def test_a_cancelled_run_publishes_nothing(tmp_path):
    cancel = threading.Event()
    with pytest.raises(evimart.RunCancelledError):
        export = write_inputs(tmp_path) / "one.ris"
        evimart.group_articles(export, tmp_path, cancel=cancel, on_progress=lambda _: cancel.set())
    assert not (tmp_path / "results.duckdb").exists()


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("study.yml", {"treatmnt": "a"}, "Did you mean 'treatment'"),
        ("absent.yml", {}, "absent.yml does not exist"),
        ("study.yml", {"memory_limit": "lots"}, "memory_limit"),
        (None, {}, "needs `table` or `claims`"),
        ([1, 2], {}, "a path or a data frame, not list"),
        (pd.DataFrame({"a": [1], "A": [2]}), KEYS, "two columns named 'a'"),
        (pd.DataFrame({"a": [1], "y": [2]}), KEYS, "^the data frame has no column 'x'"),
    ],
)
def test_invalid_input_raises_input_error(tmp_path, monkeypatch, source, keys, message):
    monkeypatch.chdir(write_inputs(tmp_path))
    with pytest.raises(evimart.InputError, match=message):
        evimart.run_study(source, **keys)


def test_a_data_frame_is_read_like_its_csv(tmp_path):
    frame = pd.DataFrame(
        {
            "mixed": [1, "2", None],
            "flag": [True, None, False],
            "count": pd.array([1, None, 3], "Int64"),
            "group": pd.cut([1, 5, 9], [0, 4, 10]),
            7: [0.5, float("nan"), 2.0],
        },
        index=pd.Index(["007", "008", "009"], name="id"),
    )
    frame.to_csv(tmp_path / "t.csv")
    write_data_frame(frame, tmp_path / "t.parquet")
    actual, expected = (read_table(tmp_path / n, Conventions()) for n in ("t.parquet", "t.csv"))
    assert actual.to_pydict() == expected.to_pydict()
    write_data_frame(duckdb.sql("select 1 as a"), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet", Conventions()).to_pydict() == {"a": [1]}
