"""A search's report: the PRISMA diagram, sources, methods and studies."""

from collections import Counter

from ibis import _

from evimart.results.queries.search import get_prisma_counts
from evimart.results.report.document import Document, build_provenance_blocks, get_evimart_version
from evimart.results.rows import fetch_rows
from evimart.results.snapshot import Snapshot
from evimart.results.views.blocks import Block, Heading, Table, Text
from evimart.results.views.formatting import SIMULATED_NOTICES, pluralize
from evimart.results.views.search import (
    build_prisma_figure,
    build_sources_table,
    describe_incremental_update,
    describe_search,
)

MAX_LISTED_STUDIES = 500


def build_search_report(results: Snapshot) -> Document:
    blocks: list[Block] = [
        Text(SIMULATED_NOTICES["trials"] if results.is_simulated("trials") else "", "warn"),
        Text(describe_search(results), "lead"),
        Heading("PRISMA 2020 flow diagram"),
        build_prisma_figure(results),
        Heading("Sources"),
        build_sources_table(results),
        Heading("Methods"),
        Text(_build_methods_paragraph(results), "body"),
        *_build_study_blocks(results),
        *build_provenance_blocks(results, "trials"),
    ]
    return Document("Search report", blocks)


def _build_methods_paragraph(results: Snapshot) -> str:
    settings, counts = results.get_settings("trials"), get_prisma_counts(results)
    sources = [source for source in results.get_rows("trials.sources") if source.format]
    decisions = Counter(row.status for row in results.get_rows("trials.decisions"))
    sentences = [
        f"We imported {pluralize(counts['records'], 'record')} from "
        f"{pluralize(len(sources), 'export file')} into evimart "
        f"{get_evimart_version(results, 'trials')}.",
        f"PubMed was searched for: {settings['query']}." if settings.get("query") else "",
        "Records were deduplicated by their identifiers and bibliographic fields, which removed "
        f"{pluralize(counts['duplicates'], 'duplicate')}.",
        "Reports of the same study were linked by their trial registration numbers and by a "
        "statistical record-linkage model of their bibliographic fields and text, with a "
        f"clustering threshold of {settings['threshold']}.",
        describe_incremental_update(results),
    ]
    if "screened" in counts:
        sentences.append(
            f"Screening decisions on {pluralize(counts['screened'], 'report')} were imported; a "
            "study counted as included if any of its reports was."
        )
    if counts["set_aside"]:
        sentences.append(
            f"A classifier set aside {pluralize(counts['set_aside'], 'report')} whose probability "
            f"of reporting a trial was below {settings['min_trial_probability']}."
        )
    sentences.append(
        f"{pluralize(decisions['applied'], 'manual decision')} took precedence over the model."
        if decisions["applied"]
        else "No manual decision was recorded."
    )
    if queue_length := results.count_rows("trials.review_queue"):
        sentences.append(f"Uncertain links that remain unreviewed: {queue_length:,}.")
    return " ".join(filter(None, sentences))


def _build_study_blocks(results: Snapshot) -> list[Block]:
    trials = results.get_table("trials.trials").filter(_.reports > 1, ~_.is_set_aside)
    studies = fetch_rows(trials.order_by(_.reports.desc(), "label").limit(MAX_LISTED_STUDIES + 1))
    rows = [
        {
            "Study": study.label,
            "Primary report": study.title or "",
            "Registrations": ", ".join(study.registry_numbers),
            "Reports": f"{study.reports:,}",
        }
        for study in studies[:MAX_LISTED_STUDIES]
    ]
    note = f"The {MAX_LISTED_STUDIES} largest are listed. The export has every study."
    blocks: list[Block] = [Heading("Studies with several reports"), Table(rows, 3)]
    return [*blocks, Text(note if len(studies) > len(rows) else "")] if rows else []
