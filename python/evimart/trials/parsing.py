"""Parsing one export into a table of normalized records."""

from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import pyarrow as pa

from evimart.errors import InputError
from evimart.trials import records
from evimart.trials.duplicates.identity import list_identifiers
from evimart.trials.reading.citation import Deletion, ExportFormat
from evimart.trials.reading.files import SearchFile
from evimart.trials.screening.columns import parse_decision_cells
from evimart.trials.screening.labels import apply_file_name

MAX_RECORDS = 1_000_000
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("status", "problem")),
        *((name, pa.int32()) for name in ("position", "line")),
        *records.SCHEMA,
        ("record_identifiers", pa.list_(pa.string())),  # costly, so cached with the records
        ("version", pa.int64()),
    ]
)


def parse_export(
    file: SearchFile,
    export_format: ExportFormat,
    topic: str,
    is_screening: bool,
    earlier_count: int,
) -> pa.Table:
    """Return a row for each record, and a row with no `position` for each deletion of a PMID.

    Args:
        file: The export.
        export_format: Its format.
        topic: The search of each record that names none.
        is_screening: Whether `file` holds screening decisions.
        earlier_count: The number of records in earlier files, which count towards `MAX_RECORDS`.
    """

    def generate_rows() -> Iterator[dict[str, Any]]:
        position, problems, file_name = 0, [], file.name.name
        for entry in export_format.read(file.path):
            if isinstance(entry, Deletion):
                yield {"pmid": entry.pmid, "version": entry.version}
                continue
            position += 1
            check_record_count(file.name, earlier_count + position)
            entry.topic = entry.topic or topic
            try:
                if row := records.normalize_citation(entry):
                    # In a database's export, a column named Decision may mean anything.
                    own_label = parse_decision_cells(entry.decision_cells) if is_screening else None
                    label = own_label or row["screening"]
                    row["screening"] = apply_file_name(label, file_name, is_screening)
            except InputError as error:
                raise InputError(f"{file.name}, record {position}: {error}") from None
            if row:
                row |= {"status": "read", "problem": entry.problem or None}
                row["record_identifiers"] = list_identifiers(row, export_format.name)
            else:
                problems.append(entry.problem or "it has no title, author, abstract or identifier")
                row = {"status": "unreadable", "problem": problems[-1]}
            row |= {"position": position, "line": entry.line, "version": entry.version}
            yield row
        if problems and len(problems) == position:
            raise InputError(f"No record can be read. {file.name}, record 1: {problems[0]}.")

    row_type = pa.struct(SCHEMA)
    batches = [
        pa.RecordBatch.from_struct_array(pa.array(rows, row_type))
        for rows in batched(generate_rows(), 5_000, strict=False)
    ]
    return pa.Table.from_batches(batches, SCHEMA)


def check_record_count(file: Path, record_count: int) -> None:
    if record_count > MAX_RECORDS:
        raise InputError(f"{file} takes the search past {MAX_RECORDS:,} records. Narrow it.")
