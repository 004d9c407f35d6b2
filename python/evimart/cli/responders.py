"""`evimart responders`."""

from pathlib import Path
from typing import Any

import click

from evimart.cli.options import (
    PATH,
    build_memory_option,
    out_option,
    spark_option,
    spark_scratch_option,
)
from evimart.paths import get_results_path
lazy from evimart.api.study import run_study
lazy from evimart.cli.progress import show_progress


@click.command()
@click.argument("study_file", type=PATH)
@out_option
@build_memory_option()
@spark_option
@spark_scratch_option
@click.option(
    "--reuse-cohort",
    is_flag=True,
    help="Analyse the last cohort. Only claims on a cluster need this: their changes are unseen.",
)
def responders(study_file: Path, out: Path, **options: Any) -> None:
    """Estimate a treatment's effect and find who benefits more."""
    with show_progress() as on_progress:
        run_study(study_file, out, on_progress=on_progress, **options)
    click.echo(f"Published {get_results_path(out)}")
