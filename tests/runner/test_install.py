"""The wheel, as a command and as a package of a user's dbt project."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest
import yaml

from tests.runner.inputs import write_inputs
from tests.support import ROOT, need, query


def get_modification_times(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A directory with the unpacked wheel."""
    need(shutil.which("uv"), "building a wheel needs uv")
    directory = tmp_path_factory.mktemp("site")
    subprocess.run(["uv", "build", "--wheel", "-q", "-o", directory], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(directory.glob("*.whl"))) as wheel:
        wheel.extractall(directory)
    return directory


def run_installed(site, command, cwd, **variables):
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        command, cwd=cwd, env=environment | variables, capture_output=True, text=True
    )


@pytest.mark.parametrize("name", ["dashboards", "designs", "macros", "models", "python/evimart"])
def test_the_wheel_has_every_file(site, name):
    installed = site / "evimart" / ("" if name == "python/evimart" else f"project/{name}")
    files = (file for file in (ROOT / name).rglob("*.*") if file.suffix != ".pyc")
    assert [f for f in files if not (installed / f.relative_to(ROOT / name)).exists()] == []


def test_the_command_writes_only_the_output_and_a_cache_without_user_data(site, tmp_path):
    directory = write_inputs(tmp_path / "confidential")
    (home := tmp_path / "home").mkdir()
    before = get_modification_times(site)
    program = "import evimart.cli; print(evimart.DBT_PACKAGE_DIRECTORY); evimart.cli.main()"
    command = [sys.executable, "-c", program, "trials", "one.ris"]
    variables = {"HOME": str(home), "TMPDIR": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    process = run_installed(site, command, directory, DBT_TARGET="production", **variables)
    assert process.returncode == 0, process.stderr
    assert process.stdout.startswith(str(site))
    assert len(query(directory, "from trials.articles")) == 1
    assert get_modification_times(site) == before
    assert {path.name for path in directory.iterdir()} == {
        *("one.ris", "t.csv", "study.yml", ".evimart", "results.duckdb")
    }
    [manifest] = (path for path in home.rglob("*") if path.is_file())
    assert manifest.is_relative_to(home / "cache" / "evimart")
    assert not re.search(rb"confidential|one\.ris", manifest.read_bytes())


def test_the_documented_package_setup_builds_in_the_users_database(site, tmp_path):
    page = (ROOT / "docs" / "package.md").read_text()
    packages, settings, model, plugins = re.findall(r"```(?:yaml|sql)\n(.*?)```", page, re.DOTALL)
    project = write_inputs(tmp_path)
    settings = {"name": "own", "profile": "own"} | yaml.safe_load(settings)
    settings["flags"]["send_anonymous_usage_stats"] = False
    settings["models"]["own"] = {"+schema": "reports"}
    target = {"type": "duckdb", "path": "own.duckdb"}

    def run_dbt(*arguments):
        profile = {"own": {"target": "dev", "outputs": {"dev": target}}}
        (project / "profiles.yml").write_text(yaml.safe_dump(profile))
        (project / "dbt_project.yml").write_text(yaml.safe_dump(settings))
        return run_installed(site, [Path(sys.executable).with_name("dbt"), *arguments], project)

    package_directory = str(site / "evimart" / "project")
    (project / "packages.yml").write_text(packages.replace("PACKAGE_DIRECTORY", package_directory))
    (project / "models").mkdir()
    (project / "models" / "arms.sql").write_text(model)
    assert run_dbt("deps").returncode == 0
    process = run_dbt("run")
    assert process.returncode == 0, process.stdout
    assert not (project / "results.duckdb").exists()
    with duckdb.connect(project / "own.duckdb") as database:
        assert sorted(database.sql("from main_reports.arms").fetchall()) == [(0, 1), (1, 1)]
        assert len(database.sql("from main_responders.cohort")) == 2

    target |= yaml.safe_load(plugins)
    process = run_dbt("run")
    assert process.returncode == 0, process.stdout
    assert len(query(project, "from responders.cohort")) == 2
    assert not list(project.glob(".evimart/*.duckdb"))

    del settings["vars"]
    process = run_dbt("run")
    assert process.returncode != 0
    assert "the simulated demo would replace the real results" in process.stdout
