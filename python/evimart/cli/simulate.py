"""`evimart simulate`."""

from pathlib import Path
from typing import Any

import click

from evimart.cli.options import DIRECTORY
lazy from evimart.demo.claims.write import Simulation, write_simulation
lazy from evimart.demo.literature import write_search_simulation


@click.command(context_settings={"show_default": True})
@click.option(
    "--patients",
    type=click.IntRange(1, 1_000_000_000),
    default=20_000,
    help="Patients in the extract, with up to about 100 claim rows each.",
)
@click.option(
    "--trials",
    type=click.IntRange(1, 1_000_000),
    help="In place of claims, write search/: the RIS exports of a search for this many trials.",
)
@click.option(
    "--out", type=DIRECTORY, default=".", help="Directory for claims/, truth/ and study.yml."
)
@click.option(
    "--seed", type=click.IntRange(0), default=1, help="The same seed gives the same rows."
)
@click.option(
    "--design",
    type=click.Choice(["epilepsy", "sglt2"]),
    default="epilepsy",
    help="The built-in design that the claims are for.",
)
@click.option(
    "--epilepsy-share",
    type=click.FloatRange(0, 1),
    default=0.9,
    help="For the epilepsy design, the share of patients with epilepsy or a seizure.",
)
@click.option(
    "--layout",
    type=click.Choice(["plain", "omop", "tuva"]),
    default="plain",
    help="Tables and columns.",
)
@click.option("--format", type=click.Choice(["parquet", "csv"]), default="parquet", help="Files.")
def simulate(out: Path, trials: int | None, **options: Any) -> None:
    """Write simulated claims with a study file, or a simulated search, and the truth behind it."""
    if trials:
        directory = write_search_simulation(out, trials, options["seed"])
        click.echo(f"Wrote the reports of {trials:,} simulated trials to {directory}")
        return
    study = write_simulation(Simulation(**options), out)
    click.echo(f"Wrote {options['patients']:,} simulated patients. Their study file is {study}")
