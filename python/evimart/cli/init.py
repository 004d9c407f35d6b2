"""`evimart init`."""

from pathlib import Path

import click

from evimart.errors import InputError
from evimart.paths import PROJECT_DIRECTORY

_DESIGNS = PROJECT_DIRECTORY / "designs"


@click.command()
@click.argument("directory", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--design",
    type=click.Choice(sorted(file.stem for file in _DESIGNS.glob("*.yml")), case_sensitive=False),
    default="epilepsy",
    show_default=True,
    help="The built-in design to start from.",
)
@click.option("--table", is_flag=True, help="A study of a table with one row per patient instead.")
def init(directory: Path, design: str, table: bool) -> None:
    """Write a commented study and design, to edit."""
    templates = _DESIGNS / "templates"
    study = (templates / ("table.yml" if table else "claims.yml")).read_bytes()
    files = {directory / "study.yml": study + (templates / "analysis.yml").read_bytes()}
    if not table:
        files[directory / "design.yml"] = (_DESIGNS / f"{design}.yml").read_bytes()
    if taken := next((path for path in files if path.exists()), None):
        raise InputError(f"{taken} already exists. Move it, or name another directory.")
    directory.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    click.echo(f"Wrote {' and '.join(map(str, files))}. Edit, then run `evimart responders`.")
