"""The PRISMA flow diagram, and each source file."""

from pathlib import PureWindowsPath

from evimart.dashboard import state, ui
from evimart.results.queries.search import fetch_damaged_records, fetch_unmatched_screening
from evimart.results.views.formatting import pluralize
from evimart.results.views.search import (
    build_completeness_table,
    build_prisma_figure,
    build_sources_table,
    describe_search,
)

MAX_DAMAGED_RECORDS = 200

results = state.get_results()
ui.show_header("PRISMA", describe_search(results), "The counts follow your decisions.")
ui.show_blocks([build_prisma_figure(results)])
if len(unmatched := fetch_unmatched_screening(results)):
    ui.show_notice(
        f"The diagram omits {pluralize(len(unmatched), 'imported screening record')}, which "
        "matched no report of the search, or several."
    )
    ui.show_grid(unmatched.rename(columns=str.capitalize), max_rows=6)
ui.show_section("Sources")
ui.show_blocks([build_sources_table(results)])
if (completeness := build_completeness_table(results)).rows:
    ui.show_section("Records with each field", "A low share can mean that an export lost a field.")
    ui.show_blocks([completeness])

if records := fetch_damaged_records(results, MAX_DAMAGED_RECORDS):
    ui.show_section(
        "Damaged records", f"Up to {MAX_DAMAGED_RECORDS} are listed. The export has every record."
    )
    ui.show_table(
        [
            {"File": PureWindowsPath(record.file).name, "Problem": record.problem}
            | {"Outcome": "Omitted" if record.status == "unreadable" else "Kept"}
            | {"Record": f"{record.position:,}"}
            for record in records
        ],
        text_columns=3,
    )
