"""The study that runs when none is given."""

import shutil
from pathlib import Path

from evimart.demo.claims.write import Simulation, write_simulation
from evimart.paths import ensure_work_directory

DEMO = Simulation(patients=15_000)


def write_demo_study(output_directory: Path) -> Path:
    """Simulate the demo's claims in the work directory, and return the study file."""
    directory = ensure_work_directory(output_directory) / "simulated-claims"
    shutil.rmtree(directory, ignore_errors=True)
    return write_simulation(DEMO, directory)
