"""Grouped articles as RIS, for reference managers, screening tools and RevMan."""

from collections.abc import Callable, Iterator
from pathlib import PureWindowsPath
from typing import BinaryIO

lazy from ibis import _

from evimart.results.rows import Row
from evimart.results.snapshot import Snapshot


def write_ris(results: Snapshot, on_rows: Callable[[int], object], file: BinaryIO) -> None:
    """Write every article, ordered by trial with the primary report first."""
    trials = results.get_table("trials.trials")
    trials = trials.select("cluster_id", "label", "reports", "primary_article_id")
    articles = (
        results.get_table("trials.articles")
        .join(trials, "cluster_id")
        .mutate(is_primary=_.article_id == _.primary_article_id)
        .order_by("label", _.is_primary.desc(), "article_id")
    )
    is_simulated = results.is_simulated("trials")
    for batch in articles.to_pyarrow_batches(chunk_size=2_000):
        for article in batch.to_pylist():
            # A line break in a value could start another tag.
            lines = [
                f"{tag}  - {' '.join(str(value).split())}\r\n"
                for tag, value in _iterate_fields(Row(article), is_simulated)
                if value
            ]
            file.write("".join([*lines, "ER  - \r\n\r\n"]).encode())
        on_rows(batch.num_rows)


def _iterate_fields(article: Row, is_simulated: bool) -> Iterator[tuple[str, object]]:
    first_page, _separator, last_page = (article.pages or "").partition("-")
    sources = [PureWindowsPath(source).name for source in article.sources]
    yield "TY", article.reference_type
    yield "TI", article.title
    yield from (("AU", name) for name in article.authors)
    # The comma stops EndNote from parsing an organisation's last word as a surname.
    yield from (("AU", f"{name},") for name in article.group_authors)
    yield from (("PY", article.year), ("T2", article.journal), ("JO", article.journal))
    yield from (("VL", article.volume), ("IS", article.issue))
    yield from (("SP", first_page), ("EP", last_page))
    yield from (("AB", article.abstract), ("DO", article.doi), ("AN", article.pmid))
    yield "UR", f"https://pubmed.ncbi.nlm.nih.gov/{article.pmid}/" if article.pmid else article.url
    yield "M3", article.kind_label
    yield "KW", f"Trial: {article.label}"
    yield "KW", article.is_set_aside and "Set aside"
    yield "KW", (decision := article.get("screening_decision")) and f"Screening: {decision}"
    yield from (("KW", keyword) for keyword in article.keywords)
    yield "LB", article.label
    yield "NS", article.label  # RevMan assigns a reference to the study with this name
    yield "DB", "; ".join(sources)
    yield "N1", " ".join(_list_notes(article, is_simulated))
    yield "DP", "evimart"  # so that a later run on this directory skips the file


def _list_notes(article: Row, is_simulated: bool) -> list[str]:
    notes = [f"Trial: {article.label}.", f"Reports of this trial: {article.reports}."]
    notes += ["Likely the primary report."] if article.is_primary and article.reports > 1 else []
    notes += [f"Registered as {number}." for number in article.registry_numbers]
    notes += ["Retracted."] if article.is_retracted else []
    notes += ["Set aside as unlikely to report a trial."] if article.is_set_aside else []
    return notes + (["Simulated: this article is made up."] if is_simulated else [])
