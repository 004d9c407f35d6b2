"""`evimart train`."""

from pathlib import Path

import click
lazy import pandas as pd

from evimart.cli.options import EXISTING_PATH
lazy from evimart.api.training import train_gate, train_linkage


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, resolve_path=True, path_type=Path),
    default="linkage.json",
    help="The model file to write, for `evimart trials --model`. Default: linkage.json.",
)
@click.option(
    "--from-scratch", is_flag=True, help="Use these files alone, not the shipped model as a start."
)
@click.option("--gate", is_flag=True, help="Fit the shipped gate (is this a trial?) instead.")
def train(files: tuple[Path, ...], out: Path, from_scratch: bool, gate: bool) -> None:
    """Fit the model of which articles report the same trial.

    Each file or directory is one search. Its articles are labelled by a `trial` column where it has
    one, and otherwise by their registry numbers, which the model never sees.
    """
    if gate:
        train_gate(files, out)
    else:
        model = train_linkage(files, out, from_scratch)
        measures = pd.DataFrame([row.model_dump() for row in model.measures]).round(3)
        click.echo(f"Fitted on {model.fitted_on}.")
        click.echo(
            f"On held-out searches:\n{measures.to_string(index=False)}"
            if model.measures
            else "No held-out figures: they need several searches with labelled articles."
        )
    click.echo(f"Wrote {out}")
