"""Concurrent, interrupted and misdirected commands."""

import shutil
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from evimart.paths import get_results_path
from tests.runner.inputs import write_inputs
from tests.support import query


def start_command(*arguments, cwd):
    return subprocess.Popen(
        [sys.executable, "-m", "evimart", *arguments],
        cwd=cwd,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores SIGINT, and so would the command.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_concurrent_runs_are_serialized_and_both_publish(tmp_path):
    directory = write_inputs(tmp_path / "it's {{ 1 }} {% é")
    commands = [("trials", "one.ris"), ("responders", "study.yml")]
    runs = [start_command(*command, cwd=directory) for command in commands]
    messages = "".join(run.communicate()[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0], messages
    assert "Waiting for another run" in messages
    assert len(query(directory, "from trials.articles")) == 1
    assert len(query(directory, "from responders.cohort")) == 2


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_stops_the_child_process_and_keeps_the_results(demo, tmp_path, signal_number):
    shutil.copy(get_results_path(demo), write_inputs(tmp_path))
    run = start_command("trials", "one.ris", cwd=tmp_path)
    while run.poll() is None and not (tmp_path / ".evimart" / "scratch").exists():
        time.sleep(0.02)  # until the child process holds the lock
    run.send_signal(signal_number)
    message = run.communicate()[1]
    if signal_number == signal.SIGINT:
        assert (run.returncode, "Stopped" in message, "Traceback" in message) == (1, True, False)
    with FileLock(tmp_path / ".evimart" / "run.lock"):  # waits for the child process to exit
        assert get_results_path(tmp_path).read_bytes() == get_results_path(demo).read_bytes()


@pytest.mark.parametrize(
    "command", [["trials", "one.ris", "--out"], ["init"], ["simulate", "--patients", "5", "--out"]]
)
def test_an_unwritable_output_directory_is_named(tmp_path, command):
    run = start_command(*command, "one.ris/new", cwd=write_inputs(tmp_path))
    assert "one.ris/new" in run.communicate()[1]
    assert run.returncode == 2
