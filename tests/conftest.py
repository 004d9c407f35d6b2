import os

import pytest
from filelock import FileLock

from evimart.paths import get_results_path
from tests.support import SHARED, dbt, need


def pytest_configure():
    """Set the workers' environment. They fill the cores, and start hundreds of interpreters."""
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """Spark's tests take minutes. Started last, they would leave the other workers idle."""
    items.sort(key=lambda item: item.get_closest_marker("spark") is None)


@pytest.fixture(scope="session")
def shared():
    """The directory of reference data and yardsticks."""
    need(SHARED.is_dir(), "the reference data is not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """A directory in which `dbt run` has published the demo, once for all workers."""
    own = tmp_path_factory.getbasetemp()
    out = (own if worker_id == "master" else own.parent) / "demo"
    with FileLock(out.with_suffix(".lock")):
        if not get_results_path(out).exists():
            done = dbt("run", out=out)
            assert done.returncode == 0, done.stdout
    return out
