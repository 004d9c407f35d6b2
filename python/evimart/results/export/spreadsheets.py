"""CSV and xlsx in which no cell is a formula."""

import codecs
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.csv

from evimart.errors import InputError
from evimart.io.formulas import escape_formulas
from evimart.results.export.tables import ExportTable
from evimart.results.export.xlsx import Sheet, write_xlsx

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
MAX_SHEETS_PER_TABLE = 4


def write_csv(table: ExportTable, file: BinaryIO) -> None:
    """Write `table`, with an apostrophe before any text that a spreadsheet would evaluate."""
    file.write(codecs.BOM_UTF8)  # or Excel decodes the file as Windows-1252
    with pyarrow.csv.CSVWriter(file, table.schema) as writer:
        for batch in table.iterate_batches():
            columns = [
                escape_formulas(column) if pa.types.is_string(column.type) else column
                for column in batch.columns
            ]
            writer.write(pa.record_batch(columns, schema=table.schema))


def check_row_limit(tables: Sequence[ExportTable]) -> None:
    max_rows = MAX_SHEETS_PER_TABLE * MAX_SHEET_ROWS
    for table in tables:
        if table.row_count > max_rows:
            raise InputError(
                f"{table.full_name} has {table.row_count:,} rows, and a workbook takes at most "
                f"{max_rows:,} of one table. Export it as CSV."
            )


def write_workbook(tables: Sequence[ExportTable], file: BinaryIO) -> None:
    """Write a sheet that describes the columns, then a sheet for each table."""
    about = [
        {"table": table.name, "column": column, "description": description}
        for table in tables
        for column, description in ({"": table.description} | table.column_descriptions).items()
    ]
    if tables[0].results.is_simulated(tables[0].job):
        notice = "Simulated data: everything in this file is made up."
        about.insert(0, {"table": "", "column": "", "description": notice})
    sheets = [Sheet("About", list(about[0]), [pa.RecordBatch.from_pylist(about)])]
    write_xlsx(file, [*sheets, *(sheet for table in tables for sheet in _split_table(table))])


def _split_table(table: ExportTable) -> list[Sheet]:
    """Continue the rows that exceed one sheet in `name 2`, and so on."""
    batches, remainder = table.iterate_batches(), list[pa.RecordBatch]()

    def take_sheet_rows() -> Iterator[pa.RecordBatch]:
        capacity = MAX_SHEET_ROWS
        while (batch := remainder.pop() if remainder else next(batches, None)) is not None:
            yield batch[:capacity]
            if batch.num_rows > capacity:
                remainder.append(batch[capacity:])
                return
            capacity -= batch.num_rows

    sheet_count = len(range(0, table.row_count or 1, MAX_SHEET_ROWS))
    names = [table.name, *(f"{table.name} {number}" for number in range(2, sheet_count + 1))]
    return [Sheet(name, table.schema.names, take_sheet_rows()) for name in names]
