"""Calling the product as its users do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evimart.io.results_file import connect_results

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def need(is_present, reason):
    """Skip where something optional is absent, except in CI, which must run everything."""
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def evimart(*arguments, cwd=None):
    command = [sys.executable, "-m", "evimart", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def dbt(*arguments, out, **variables):
    """dbt in the checkout, with all that it writes kept in `out`."""
    command = [
        str(Path(sys.executable).with_name("dbt")),
        *arguments,
        *("--vars", json.dumps({"out": out, **variables}, default=str)),
        *("--target-path", str(out / ".target"), "--log-path", str(out / ".logs")),
    ]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def query(out, sql, parameters=None):
    """A query on a directory's published results, as a pandas frame."""
    with connect_results(out) as results:
        return results.execute(sql, parameters).df()
