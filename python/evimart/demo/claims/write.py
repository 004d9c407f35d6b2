"""Writing a simulated extract, a batch of patients at a time."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyarrow import csv, parquet
from tqdm import tqdm

from evimart.demo.claims.layouts import LAYOUTS
from evimart.demo.claims.plain import Tables, simulate_batch
from evimart.demo.claims.vocabulary import Vocabulary
from evimart.errors import InputError
lazy from evimart.demo.claims.sglt2 import claims as sglt2
lazy from evimart.demo.claims.sglt2.layouts import build_drug_map, convert_tables

BATCH_SIZE = 20_000
FIRST_ID = 10_000_001
STUDY, CLAIMS, TRUTH = "study.yml", "claims", "truth"
_SGLT2_ANALYSES = """analyses:
  - {name: on_treatment, follow_up: {strategy: on_treatment, grace_days: 30}}
"""


@dataclass(frozen=True)
class Simulation:
    patients: int
    seed: int = 1
    epilepsy_share: float = 0.9
    layout: str = "plain"
    format: str = "parquet"
    design: str = "epilepsy"


def write_simulation(simulation: Simulation, output_directory: Path) -> Path:
    """Write the claims, the truth and a study file, whose path is returned. Nothing is replaced."""
    for name in (CLAIMS, TRUTH, STUDY):
        if (output_directory / name).exists():
            raise InputError(
                f"{output_directory / name} already exists. Remove it, or choose another --out."
            )
    output_directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".simulating-", dir=output_directory) as temporary_directory:
        _write_tables(simulation, Path(temporary_directory))
        for name in (CLAIMS, TRUTH):
            Path(temporary_directory, name).rename(output_directory / name)
    files = {file.stem for file in (output_directory / CLAIMS).iterdir()}
    maps = sorted(files & {"drug_map", "specialty_map"})
    (output_directory / STUDY).write_text(
        f"# {simulation.patients:,} simulated patients, seed {simulation.seed}. None is real.\n"
        f"claims: {CLAIMS}\nlayout: {simulation.layout}\ndesign: {simulation.design}\n"
        "simulated: true\n"
        + "".join(f"{key}: {CLAIMS}/{key}.{simulation.format}\n" for key in maps)
        + (_SGLT2_ANALYSES if simulation.design == "sglt2" else "")
    )
    return output_directory / STUDY


def _write_tables(simulation: Simulation, directory: Path) -> None:
    simulate = _simulate_sglt2 if simulation.design == "sglt2" else _simulate_epilepsy
    numbers = range(FIRST_ID, FIRST_ID + simulation.patients)
    # Batches of one size, since a small last one would leave its pharmacy with too few claims.
    size = -(-len(numbers) // -(-len(numbers) // BATCH_SIZE))
    writers: dict[str, csv.CSVWriter | parquet.ParquetWriter] = {}
    with ExitStack() as files:
        starts = range(0, len(numbers), size)
        for start in tqdm(starts, "Simulating", leave=False, disable=None, delay=2):
            tables, truth = simulate(simulation, numbers[start : start + size])
            named = {f"{CLAIMS}/{name}": table for name, table in tables.items()}
            for name, table in (named | {f"{TRUTH}/patients": truth}).items():
                if name not in writers:
                    path = directory / f"{name}.{simulation.format}"
                    writers[name] = files.enter_context(_open_writer(path, table.schema))
                writers[name].write_table(table)


def _simulate_epilepsy(simulation: Simulation, batch: range) -> tuple[Tables, pa.Table]:
    vocabulary, layout = Vocabulary(), LAYOUTS[simulation.layout]
    tables, truth = simulate_batch(simulation.seed, batch, simulation.epilepsy_share, vocabulary)
    lookups = layout.build_lookups(vocabulary) if batch.start == FIRST_ID else {}
    return layout.convert(tables, batch.start) | lookups, truth


def _simulate_sglt2(simulation: Simulation, batch: range) -> tuple[Tables, pa.Table]:
    tables, truth = sglt2.simulate_batch(simulation.seed, batch)
    tables = convert_tables(tables, simulation.layout, sglt2.DRUG_NAMES, batch.start)
    if simulation.layout == "tuva" and batch.start == FIRST_ID:
        tables["drug_map"] = build_drug_map(sglt2.DRUG_NAMES)
    return tables, truth


def _open_writer(path: Path, schema: pa.Schema) -> csv.CSVWriter | parquet.ParquetWriter:
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".csv":
        return csv.CSVWriter(path, schema)
    return parquet.ParquetWriter(path, schema, store_schema=False)
