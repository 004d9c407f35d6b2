"""`evimart responders --spark`, from the study file to the published tables."""

import subprocess
import sys

import pytest

from tests.claims.direct import build_study
from tests.claims.timelines import draw_timelines, write_timelines
from tests.spark.standalone import assert_same_tables, standalone, wait_for
from tests.support import query

pytestmark = pytest.mark.spark


def test_a_worker_killed_midway_changes_nothing(tmp_path, tmp_path_factory):
    """The patients are those whose days fall on every boundary of the rules."""
    home = tmp_path / "O'Neil, é [1] ${x}"
    write_timelines(draw_timelines(3, 600), home / "claims", has_coverage=False)
    (home / "study.yml").write_text("claims: claims\nbootstraps: 0\n")
    command = [sys.executable, "-m", "evimart", "responders", "study.yml", "--spark"]

    with standalone(tmp_path_factory.mktemp("cluster")) as cluster:
        run = subprocess.Popen([*command, cluster.url], cwd=home, stderr=subprocess.PIPE, text=True)
        wait_for(lambda: min(cluster.tasks_finished()) >= 50 or run.poll() is not None, "tasks")
        cluster.workers[0].kill()
        before = cluster.tasks_finished()
        errors = run.communicate()[1]
        after = cluster.tasks_finished()
    assert run.returncode == 0, errors
    assert min(before) >= 50
    assert after[1] - before[1] >= 50 > after[0] - before[0]

    expected = build_study(home / "study.yml")
    assert_same_tables(expected, home / ".evimart/cohort")
    published = query(home, "select patient_id from responders.cohort").patient_id
    assert len(published) > 100
    assert set(published) == set(expected.table("int_cohort__members").df().patient_id)

    assert all(line.startswith("[") for line in errors.splitlines()), "only progress is printed"
    assert list(tmp_path.iterdir()) == [home]
    outputs = {"results.duckdb", "score.json", ".evimart"}
    assert {f.name for f in home.iterdir()} == {"claims", "study.yml", *outputs}
    assert not (home / ".evimart/spark").exists()
