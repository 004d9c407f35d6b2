"""`evimart validate`."""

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
lazy from evimart.api.scores import validate_score
lazy from evimart.cli.progress import show_progress


@click.command()
@click.argument("score_file", metavar="SCORE.json", type=PATH)
@click.argument("study_file", metavar="STUDY.yml", type=PATH)
@out_option
@build_memory_option()
@spark_option
@spark_scratch_option
def validate(score_file: Path, study_file: Path, out: Path, **options: Any) -> None:
    """Test a frozen score on another database, all of it as the test set."""
    with show_progress() as on_progress:
        results = validate_score(score_file, study_file, out, on_progress=on_progress, **options)
    [summary] = results.get_table("responders.summary").to_pyarrow().to_pylist()
    click.echo(summary["score_verdict"] or summary["verdict"])
    click.echo(f"Published {get_results_path(out)}")
