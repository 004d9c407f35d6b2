"""`evimart export`."""

from pathlib import Path

import click
lazy from tqdm import tqdm

from evimart.cli.options import DIRECTORY, directory_argument
lazy from evimart.results import Results


@click.command()
@directory_argument
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["xlsx", "csv", "ris"], case_sensitive=False),
    default="xlsx",
    show_default=True,
    help="A workbook a job, a file a table, or the articles with their trials.",
)
@click.option("--table", "tables", multiple=True, help="Only this table. Repeat it for more.")
@click.option("--patients", is_flag=True, help="Include the tables that have a row per patient.")
@click.option(
    "--to", type=DIRECTORY, help="Directory for the files. Default: export/ in DIRECTORY."
)
def export(
    directory: Path, file_format: str, tables: tuple[str, ...], patients: bool, to: Path | None
) -> None:
    """Write a directory's results as spreadsheets, or its articles as RIS.

    Small counts are not masked; `evimart report` masks them.
    """
    progress_bar = tqdm(unit=" rows", delay=2, mininterval=1, leave=False)
    with progress_bar, Results(directory) as results:

        def show_progress(written_rows: int, total_rows: int) -> None:
            progress_bar.total = total_rows
            progress_bar.update(written_rows - progress_bar.n)

        paths = results.export(
            to, format=file_format, tables=tables, patients=patients, on_progress=show_progress
        )
    for path in paths:
        click.echo(f"Wrote {path}")
