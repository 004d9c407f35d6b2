"""`evimart report`."""

from pathlib import Path

import click

from evimart.cli.options import directory_argument
lazy from evimart.results import Results


@click.command()
@directory_argument
@click.option(
    "--to",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    help="The file to write: .html, .docx, or .zip for both with each figure as SVG. "
    "Default: report.html in DIRECTORY.",
)
@click.option(
    "--job",
    type=click.Choice(["responders", "trials"], case_sensitive=False),
    help="Which to report, if DIRECTORY has a study and a search. Default: the study.",
)
def report(directory: Path, to: Path | None, job: str | None) -> None:
    """Write the report of a study, with small counts masked, or of a search."""
    with Results(directory) as results:
        click.echo(f"Wrote {results.write_report(to, job=job)}")
