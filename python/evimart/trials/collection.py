"""Reading all the records of a search's files, with the status of each."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError
from evimart.io.text import read_byte_blocks
from evimart.nodes.provenance import compute_digest, list_files
from evimart.paths import get_archive_directory
from evimart.trials import parsing
from evimart.trials.cache import RecordCache, compute_cache_key
from evimart.trials.parsing import check_record_count, parse_export
from evimart.trials.pubmed.updates import PubmedUpdates
from evimart.trials.reading.citation import MAX_FILE_BYTES, ExportFormat, NotAnExportError
from evimart.trials.reading.completeness import CompletenessCheck
from evimart.trials.reading.detection import choose_format
from evimart.trials.reading.files import SearchFile, expand_archives
from evimart.trials.reading.formats import pubmed_xml

MIN_CACHED_BYTES = 1_000_000
MIN_PRECOUNT_BYTES = 20_000_000
DEFAULT_TOPIC = "search"
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("file", "origin", "format")),
        ("record_id", pa.int32()),
        *(field for field in parsing.SCHEMA if field.name != "version"),
    ]
)
_OWN_FILES = (
    *("results.duckdb*", "decisions.csv", "score.json", "*report.html"),
    *("export/*trials.*", "export/*responders.*"),
)


def read_records(
    paths: Sequence[Path],
    topic_per_path: bool = False,
    output_directory: Path | None = None,
    excluded_paths: Sequence[Path] = (),
    is_screening: bool = False,
    cache: RecordCache | None = None,
) -> pa.Table:
    """Return a row for each record, and a row with no `record_id` for each file.

    A record's status is read, unreadable, replaced or deleted. A file's is read or skipped.

    Args:
        paths: Exports, and directories and zip archives of them.
        topic_per_path: Whether each of `paths` is a search of its own.
        output_directory: If given, `file` is relative to it, and evimart's files in it are ignored.
        excluded_paths: Files and directories to ignore inside the directories of `paths`.
        is_screening: Whether `paths` hold screening decisions. Records that evimart exported are
            then read, since screening tools keep its marks.
        cache: Where the parsed records of large files are kept for the next run.
    """
    reader = _SearchReader(paths, output_directory, excluded_paths, is_screening, cache)
    reader.check_size()
    for path in paths:
        reader.read_path(path, str(path) if topic_per_path else DEFAULT_TOPIC)
    if not is_screening:
        reader.completeness.check_totals()
    if cache:
        cache.remove_unused()
    files = pa.Table.from_pylist(reader.file_rows, SCHEMA)
    table = pa.concat_tables([*reader.record_tables, files])
    changed_statuses = reader.updates.get_statuses()
    record_ids, statuses = table["record_id"].to_pylist(), table["status"].to_pylist()
    column = pa.array(map(changed_statuses.get, record_ids, statuses, strict=True), pa.string())
    return table.set_column(SCHEMA.get_field_index("status"), "status", column)


class _SearchReader:
    """The state that spans a search's files: the rows and the contents read so far."""

    def __init__(
        self,
        paths: Sequence[Path],
        output_directory: Path | None,
        excluded_paths: Sequence[Path],
        is_screening: bool,
        cache: RecordCache | None,
    ) -> None:
        self.record_tables: list[pa.Table] = []
        self.file_rows: list[dict[str, str]] = []
        self.updates = PubmedUpdates()
        self.completeness = CompletenessCheck()
        self._paths = paths
        self._output_directory = output_directory
        self._excluded_files = set(list_files(excluded_paths))
        self._is_screening = is_screening
        self._cache = cache
        self._record_count = 0
        self._visited_files: set[Path] = set()
        self._names_by_digest: dict[str, str] = {}

    def check_size(self) -> None:
        """Refuse a search past `MAX_RECORDS` by a quick count: reading it would take minutes."""
        files = dict.fromkeys(file for path in self._paths for file in self._list_files(path))
        if sum(file.stat().st_size for file in files) > MIN_PRECOUNT_BYTES:
            record_count = 0
            for file in files:
                for block_count in _count_records(file):
                    check_record_count(file, record_count := record_count + block_count)

    def read_path(self, path: Path, topic: str) -> None:
        has_export = False
        for origin in self._list_files(path):
            if origin in self._visited_files:
                has_export = True
                continue
            self._visited_files.add(origin)
            try:
                outer = SearchFile(origin, origin, origin, is_named=origin in self._paths)
                for file in expand_archives(outer):
                    has_export |= self._read_file(file, topic)
            except PermissionError:
                raise InputError(f"{origin} can't be read: permission denied.") from None
        if not has_export:
            raise InputError(f"{path} holds no search export. Save one there, as RIS or nbib.")

    def _list_files(self, path: Path) -> list[Path]:
        if path.is_file():
            return [path]
        directory = self._output_directory
        return [
            file
            for file in list_files([path])
            if file not in self._excluded_files
            and not (directory and _is_own_file(file, directory))
        ]

    def _read_file(self, file: SearchFile, topic: str) -> bool:
        """Add the rows of one file, and return whether it is an export."""
        directory = self._output_directory
        name = os.path.relpath(file.name, directory) if directory else str(file.name)
        source = {"file": name, "origin": str(file.origin)}
        try:
            export_format = choose_format(file, skips_own_exports=not self._is_screening)
            digest = compute_digest(file.path)
            if (first_name := self._names_by_digest.setdefault(digest, name)) != name:
                problem = f"{file.name} has the same content as {first_name}."
                self.file_rows.append(source | {"status": "skipped", "problem": problem})
            else:
                source["format"] = export_format.name
                entries = self._load_entries(file, digest, export_format, topic)
                if export_format is pubmed_xml.FORMAT:
                    self.updates.apply(topic, entries, self._record_count)
                self._add_records(file, entries, source)
                self.completeness.add_file(file, export_format, len(self.record_tables[-1]))
                self.file_rows.append(source | {"status": "read"})
        except NotAnExportError as error:
            if file.is_named:
                raise InputError(str(error)) from None
            self.file_rows.append(source | {"status": "skipped", "problem": str(error)})
            return False
        except InputError as error:  # an archive's member is read from a temporary file
            raise InputError(str(error).replace(str(file.path), str(file.name))) from None
        return True

    def _load_entries(
        self, file: SearchFile, digest: str, export_format: ExportFormat, topic: str
    ) -> pa.Table:
        parse = partial(
            parse_export, file, export_format, topic, self._is_screening, self._record_count
        )
        if not self._cache or file.path.stat().st_size < MIN_CACHED_BYTES:
            return parse()
        key = compute_cache_key(digest, file.name.name, topic, self._is_screening)
        return self._cache.load(key, parse)

    def _add_records(self, file: SearchFile, entries: pa.Table, source: dict[str, str]) -> None:
        rows = entries.filter(pc.field("position").is_valid())
        first_id = self._record_count + 1
        self._record_count += len(rows)
        check_record_count(file.name, self._record_count)
        columns = [pa.repeat(source[name], len(rows)) for name in ("file", "origin", "format")]
        columns.append(pa.array(np.arange(first_id, self._record_count + 1, dtype=np.int32)))
        self.record_tables.append(pa.table(columns + rows.drop_columns("version").columns, SCHEMA))


def _is_own_file(file: Path, output_directory: Path) -> bool:
    """Test whether evimart's commands write `file` by default."""
    if not file.is_relative_to(output_directory):
        return False
    relative_path = file.relative_to(output_directory)
    return file.is_relative_to(get_archive_directory(output_directory)) or any(
        relative_path.full_match(pattern) for pattern in _OWN_FILES
    )


def _count_records(file: Path) -> Iterator[int]:
    """Yield the number of record markers in each block of `file`."""
    with suppress(InputError, PermissionError):  # reading it will report the fault
        if marker := choose_format(SearchFile(file, file, file, is_named=False)).record_marker:
            yield from (block.count(marker) for block in read_byte_blocks(file, MAX_FILE_BYTES))
