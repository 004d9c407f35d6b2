import lzma
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import streamlit as st
import yaml
from filelock import FileLock
from streamlit.testing.v1 import AppTest

from evimart import run_study
from evimart.dashboard import html_buttons
from evimart.paths import get_results_path
from tests.pages.browser import CHROMIUM, launch_chromium
from tests.pages.fixtures import CLICKED_ACTION, COLUMN, COMPARATOR, RARE_LEVEL, RARE_VALUE, TREATED
from tests.support import ROOT, need


@pytest.fixture(scope="session")
def markup_study(tmp_path_factory, worker_id):
    """Publish the study of `run_markup_study`, once for all workers."""
    base_directory = tmp_path_factory.getbasetemp()
    out = (base_directory if worker_id == "master" else base_directory.parent) / "markup"
    with FileLock(out.with_suffix(".lock")):
        if not get_results_path(out).exists():
            out.mkdir(exist_ok=True)
            run_markup_study(out)
    return out


def run_markup_study(out):
    """Run a study with markup in its names, deaths, negative controls and many small counts."""
    random, size = np.random.default_rng(1), 1_200
    is_treated, is_marked = random.random((2, size)) < 0.5
    time = random.exponential(np.where(is_treated & is_marked, 900, 150)).round(3)
    end = random.uniform(300, 400, size).round(3)
    patients = pd.DataFrame(
        {
            "id": [f"secret{number}" for number in range(size)],
            "arm": np.where(is_treated, TREATED, COMPARATOR),
            "failed": (time < end).astype(float),
            "days": np.minimum(time, end),
            COLUMN: is_marked.astype(int),
            "age": random.normal(50, 10, size).round(),
            "site": random.choice(["north", "south", "east"], size).astype(object),
            "seven_have": (np.arange(size) % 170 == 9).astype(int),
            "doses": np.where(np.arange(size) % 200 == 11, RARE_VALUE, 0),
        }
    )
    patients.loc[(time < end) & (random.random(size) < 0.3), "failed"] = 2
    patients[controls := [f"control_{n}" for n in range(5)]] = random.integers(0, 2, (size, 5))
    patients.loc[[20, 21, 22], "site"] = RARE_LEVEL
    patients.loc[[0, 1, 2, 3], "arm"] = "a third arm"
    patients.loc[[30, 31], "failed"] = None
    patients.loc[1_000:, "age"] = None
    patients.to_csv(out / "patients.csv", index=False)
    study = {"table": "patients.csv", "id": "id", "treatment": "arm", "outcome": "failed"}
    study |= {"treated": TREATED, "comparator": COMPARATOR, "success": 0, "time": "days"}
    study |= {"horizon": 250, "covariates": ["*"], "adjustment": "plain", "bootstraps": 0}
    study |= {"time_unit": "days", "subgroups": ["site", "age > 50"]}
    study |= {"death": 2, "negative_controls": controls}
    study["analyses"] = [{"name": "overlap", "estimand": "overlap"}]
    (out / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
    run_study(out / "study.yml", out).close()


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """Unpack results that version 0.2.0 wrote from its simulated claims and articles.

    Only the paths and the search's `simulated` mark were changed, and rows
    deleted from patient_timeline and patient_variables.
    """
    directory = tmp_path_factory.mktemp("format_1")
    archive = Path(__file__).with_name("simulated-format-1.duckdb.xz")
    (directory / "results.duckdb").write_bytes(lzma.decompress(archive.read_bytes()))
    return directory


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM, "Chromium is not installed")
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def open_app(monkeypatch):
    """Return a function that opens the dashboard on a directory, at a page's script."""
    # Streamlit makes the app `__main__`, which a process spawned by a later test would run again.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # Each AppTest would scan every installed package for custom components.
    monkeypatch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)

    def dispatch_click():
        html_buttons.dispatch_action(st.session_state.pop(CLICKED_ACTION, ""))

    # AppTest can't operate a custom component. test_browser.py clicks the real one.
    monkeypatch.setattr(html_buttons, "mount_click_listener", dispatch_click)

    def open_page(directory, script=None):
        app = AppTest.from_file(str(ROOT / "dashboards" / "main.py"), default_timeout=120)
        app.secrets["evimart"] = {"output_directory": str(directory)}
        return (app.switch_page(script) if script else app).run()

    return open_page
