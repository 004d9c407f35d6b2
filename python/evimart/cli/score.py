"""`evimart score`."""

from collections import Counter
from pathlib import Path

import click
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from pyarrow import csv

from evimart.cli.options import PATH
from evimart.errors import InputError
lazy from evimart.api.scores import compute_scores
lazy from evimart.cli.progress import show_progress
lazy from evimart.io.atomic import replace_atomically
lazy from evimart.io.formulas import escape_formulas


@click.command()
@click.argument("score_file", metavar="SCORE.json", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--out", required=True, type=PATH, help="The .csv or .parquet file to write.")
@click.option("--method", help="The score to apply. Default: the recommended one.")
@click.option("--id", help="The column of patient ids. Default: patient_id, id or the row number.")
@click.option("--date-order", metavar="mdy|dmy", help="How to read a date such as 01/02/2020.")
@click.option("--decimal-mark", metavar="point|comma", help="How to read a number such as 1,234.")
@click.option("--latest-year", metavar="YEAR", help="The last year that two digits can mean.")
@click.option("--sheet", help="The sheet of a workbook.")
def score(
    score_file: Path,
    source: Path,
    out: Path,
    method: str | None,
    id: str | None,
    **keys: str | None,
) -> None:
    """Score new patients, from a table or from the claims of a study file."""
    if out.suffix.lower() not in (".csv", ".parquet") or out.is_dir():
        raise InputError(f"--out: give a file whose name ends in .csv or .parquet, not {out}.")
    if out.exists() and not _holds_scores(out):
        raise InputError(f"--out: {out} exists, and `evimart score` did not write it.")
    given = {key: value for key, value in keys.items() if value is not None}
    with show_progress() as on_progress:
        scores = compute_scores(score_file, source, method, id, on_progress, given)
    with replace_atomically(out, is_private=True) as path:
        if out.suffix.lower() == ".parquet":
            pq.write_table(scores, path)
        else:
            ids = escape_formulas(scores["patient_id"])
            csv.write_csv(scores.set_column(0, "patient_id", ids), path)
    reasons = Counter(scores["unscored_reason"].drop_null().to_pylist())
    for reason, count in reasons.most_common(5):
        click.echo(f"No score for {count:,} of the patients: {reason}.", err=True)
    click.echo(f"Scored {len(scores) - reasons.total():,} of {len(scores):,} patients in {out}")


def _holds_scores(path: Path) -> bool:
    """Return whether `path` is an earlier output, and not a table that replacing would lose."""
    try:
        is_parquet = path.suffix.lower() == ".parquet"
        names = (pq.read_schema(path) if is_parquet else csv.open_csv(path).schema).names
    except pa.ArrowInvalid, UnicodeDecodeError:
        return not path.stat().st_size
    return names[:2] == ["patient_id", "method"] and names[-1] == "unscored_reason"
