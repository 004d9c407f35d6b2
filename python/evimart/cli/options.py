"""Options that several commands take."""

from collections.abc import Callable
from pathlib import Path

import click

DIRECTORY = click.Path(file_okay=False, resolve_path=True, path_type=Path)
PATH = click.Path(resolve_path=True, path_type=Path)
EXISTING_PATH = click.Path(exists=True, resolve_path=True, path_type=Path)

out_option = click.option(
    "--out",
    type=DIRECTORY,
    default=".",
    help="Directory for results.duckdb. Default: the current one.",
)

spark_option = click.option(
    "--spark", metavar="MASTER_URL", help="Build the cohort from claims on Spark."
)
spark_scratch_option = click.option(
    "--spark-scratch",
    metavar="URL",
    help="A directory that all of Spark's executors can write to. Default: one inside --out.",
)

directory_argument = click.argument("directory", type=DIRECTORY, default=".")


def build_memory_option(default: str | None = None) -> Callable[[Callable], Callable]:
    return click.option(
        "--memory-limit",
        metavar="SIZE",
        default=default,
        show_default=True,
        help="The most memory for DuckDB, such as 4GB; past it, it spills to the --out directory.",
    )
