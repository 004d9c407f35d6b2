"""`evimart trials`."""

from pathlib import Path
from typing import Any

import click

from evimart.api.search import DEFAULT_MEMORY_LIMIT, group_articles
from evimart.cli.options import EXISTING_PATH, build_memory_option, out_option
from evimart.paths import get_results_path
lazy from evimart.cli.progress import show_progress
lazy from evimart.trials.summary import summarize_search


@click.command()
@click.argument("files", nargs=-1, type=EXISTING_PATH)
@click.option(
    "--add",
    "add_files",
    multiple=True,
    type=EXISTING_PATH,
    help="Add an export to the files of the last run.",
)
@click.option(
    "--screening",
    multiple=True,
    type=EXISTING_PATH,
    help="Import screening decisions from Covidence, Rayyan, ASReview or a spreadsheet.",
)
@click.option("--reset", is_flag=True, default=None, help="Drop the settings of the last run.")
@click.option("--query", help="Search PubMed too, or instead. NCBI_API_KEY speeds it up.")
@click.option("--email", envvar="NCBI_EMAIL", help="Your address, which NCBI asks of each query.")
@click.option("--model", help="default, aggregator, or a file from `evimart train`.")
@click.option(
    "--threshold",
    type=float,
    help="The probability at which articles are grouped. Lower lumps more; higher splits more.",
)
@click.option(
    "--adapt/--no-adapt",
    default=None,
    help="Whether the model adapts to the articles of this search that carry registry numbers.",
)
@click.option(
    "--incremental/--no-incremental",
    default=None,
    help="Whether an update scores only the changed articles. The default from 10,000 articles.",
)
@click.option(
    "--only-trials",
    is_flag=True,
    help="Leave ungrouped the articles that probably report no trial.",
)
@click.option(
    "--min-trial-probability",
    type=float,
    help="The same, below this probability instead of 0.5.",
)
@build_memory_option(DEFAULT_MEMORY_LIMIT)
@out_option
def trials(
    files: tuple[Path, ...], out: Path, only_trials: bool, memory_limit: str, **options: Any
) -> None:
    """Group the articles in search exports by trial.

    FILES are exports of databases and trial registers, or directories or zip archives of them.
    Without FILES, and for any option not given, the last run into the same directory decides.
    Decisions in decisions.csv, beside the results, are followed.
    """
    has_source = files or options["add_files"] or (options["query"] or "").strip()
    if not has_source and not get_results_path(out).exists():
        raise click.UsageError("Give the files of a search, or a PubMed search with --query.")

    search_keys: dict[str, Any] = {"min_trial_probability": 0.5} if only_trials else {}
    search_keys |= {key: value for key, value in options.items() if value not in (None, ())}
    with show_progress() as on_progress:
        group_articles(
            files, out, memory_limit=memory_limit, on_progress=on_progress, **search_keys
        )
    click.echo("\n".join([*summarize_search(out), f"Published {get_results_path(out)}"]))
