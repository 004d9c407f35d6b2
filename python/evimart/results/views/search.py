"""A search's PRISMA 2020 flow diagram and its sources."""

from evimart.results.queries.search import (
    count_exclusion_reasons,
    count_incremental_changes,
    get_prisma_counts,
)
from evimart.results.snapshot import Snapshot
from evimart.results.views.blocks import Figure, Table
from evimart.results.views.formatting import format_percent, pluralize
lazy from evimart.results.charts.diagrams import FlowStep, draw_flow_chart


def describe_search(results: Snapshot) -> str:
    counts = get_prisma_counts(results)
    set_aside = f" ({counts['set_aside']:,} set aside)" if counts.get("set_aside") else ""
    return (
        f"{pluralize(counts['records'], 'record')} gave {pluralize(counts['reports'], 'report')}"
        f"{set_aside} after deduplication, and {pluralize(counts['studies'], 'study', 'studies')}, "
        f"{counts['several_reports']:,} with several reports."
    )


def describe_incremental_update(results: Snapshot) -> str:
    if not (changed_count := count_incremental_changes(results)):
        return ""
    return (
        "Link probabilities were updated incrementally for "
        f"{pluralize(changed_count, 'added or removed report')}; a full run may group a few "
        "reports differently."
    )


def list_prisma_steps(counts: dict[str, int], exclusion_reasons: dict[str, int]) -> list[FlowStep]:
    """List the boxes of the diagram. Screening appears if its decisions were imported."""

    def format_lines(*labels: tuple[str, str], heading: str = "") -> str:
        lines = [f"{label} (n = {counts[stage]:,})" for stage, label in labels if counts.get(stage)]
        return "\n".join([heading, *lines] if heading and lines else lines)

    if "screened" in counts:
        counts = counts | {"unscreened": counts["reports"] - counts["screened"]}
    identified = f"Records identified (n = {counts['records']:,})\n" + format_lines(
        ("database_records", "From databases"), ("register_records", "From registers")
    )
    removed = format_lines(
        ("duplicates", "Duplicate records"),
        ("unreadable", "Unreadable records"),
        ("deleted", "Records that PubMed has deleted"),
        heading="Records removed before screening:",
    )
    steps = [
        FlowStep(identified, removed, "Identification"),
        FlowStep(
            f"Records after deduplication (n = {counts['reports']:,})",
            format_lines(
                ("unscreened", "Not screened")
                if "screened" in counts
                else ("set_aside", "Set aside by automation as unlikely to be trials")
            ),
            "Identification",
        ),
    ]
    if "screened" not in counts:
        grouped = f"Studies identified (n = {counts['studies']:,})\n" + format_lines(
            ("several_reports", "With several reports"),
            ("pooled", "That only pool or review other trials"),
        )
        return [*steps, FlowStep(grouped, stage="Studies")]

    assessed_count = counts["screened"] - counts["excluded_screening"]
    excluded = format_lines(
        ("excluded_full_text", "Reports excluded on full text"),
        ("excluded_unstaged", "Excluded at an unstated stage"),
        ("awaiting_decision", "In conflict, or awaiting a decision"),
    )
    reasons = [
        f"\N{BULLET} {reason} (n = {count:,})" for reason, count in exclusion_reasons.items()
    ]
    included = (
        f"Studies included in review (n = {counts['included_studies']:,})\n"
        f"Reports of included studies (n = {counts['included_reports']:,})"
    )
    first_line, *other_lines = excluded.splitlines() or [""]
    return [
        *steps,
        FlowStep(
            f"Records screened (n = {counts['screened']:,})",
            format_lines(("excluded_screening", "Records excluded on title and abstract")),
            "Screening",
        ),
        FlowStep(
            f"Reports assessed for eligibility (n = {assessed_count:,})",
            "\n".join([first_line, *reasons, *other_lines]),
            "Screening",
        ),
        FlowStep(included, stage="Included"),
    ]


def build_prisma_figure(results: Snapshot) -> Figure:
    steps = list_prisma_steps(get_prisma_counts(results), count_exclusion_reasons(results))
    chart = draw_flow_chart(steps)
    return Figure("prisma", "PRISMA 2020 flow diagram", chart)


def build_sources_table(results: Snapshot) -> Table:
    sources = sorted(results.get_rows("trials.sources"), key=lambda source: source.file)
    counts = {"records": "Records", "damaged": "Damaged", "unique_reports": "Found only here"}
    return Table(
        [
            {"File": source.name, "Read as": source.format or f"Skipped: {source.why_skipped}"}
            | {
                heading: f"{source.get(column, 0):,}"
                for column, heading in counts.items()
                if hasattr(source, column)
            }
            for source in sources
        ],
        text_columns=2,
    )


def build_completeness_table(results: Snapshot) -> Table:
    """Tabulate the share of each file's records that have each field, so that a loss shows."""
    fields = ("title", "abstract", "authors", "journal", "year", "pages", "doi", "pmid")
    return Table(
        [
            {"File": source.name}
            | {
                name.upper() if name in ("doi", "pmid") else name.capitalize(): format_percent(
                    source.get(f"{name}_share")
                )
                for name in fields
            }
            for source in sorted(results.get_rows("trials.sources"), key=lambda row: row.file)
            if source.get("title_share") is not None
        ]
    )
