"""`evimart dashboard`."""

from pathlib import Path

import click

from evimart.cli.options import directory_argument
lazy from evimart.dashboard.server import serve_dashboard


@click.command()
@directory_argument
@click.option("--port", type=click.IntRange(1, 65_535), help="Default: 8501, or the next free.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def dashboard(directory: Path, port: int | None, no_browser: bool) -> None:
    """Show a directory's results in the browser, at an address with a secret token."""
    serve_dashboard(directory, port, no_browser)
