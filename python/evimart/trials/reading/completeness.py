"""Detecting exports of which some records would be lost: mixed formats, and cut-off downloads."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evimart.errors import InputError
from evimart.io.text import NotTextError, read_byte_blocks
from evimart.trials.reading.citation import MAX_FILE_BYTES, ExportFormat
from evimart.trials.reading.columns import is_export_header
from evimart.trials.reading.files import SearchFile
from evimart.trials.reading.formats import clinicaltrials_json, medline, ris, tabular
from evimart.trials.reading.splitting import read_text

PUBMED_EXPORT_LIMIT = 10_000
XLS_RECORD_LIMIT = 65_535  # a sheet's rows, less the header
_OVERLAP_CHARACTERS = 10_000
# Stricter than the formats' signatures, since a match anywhere in a file stops the run.
_RECORD_LINES = {
    "RIS": r"ER  -[ \t]*\n",
    "MEDLINE": r"PMID- \d+ *\n[A-Z ]{4}- ",
    "PubMed XML": r"<Pubmed(?:Book)?Article(?:Set)?>",
    "EndNote XML": r"(?:<\?xml[^>]*>)?<xml>\s*<records>",
    "ICTRP XML": r"<Trials_downloaded_from_ICTRP>",
    "Ovid tagged text": r"<\d+\.? ?>\s*\n(?:VN|UI|DB) +- ",
    "Cochrane Library text": r"ID: +(?:CN-|CD)\d+ *\n(?:AU|TI): ",
    "Web of Science text": r"PT [A-Z]\n(?:AU|TI|CA) [^ -]",
    "EndNote tagged text": r"%0 [A-Z][\w ]+\n%\S ",
    "RefWorks tagged text": r"RT [A-Z][\w ,/]{2,40}\n(?:SR|ID|A1|T1) [^ -]",
    "BibTeX": r"@(?i:article|inproceedings|conference|incollection|book|misc) ?\{[^\n]*,\s*\w+ *=",
    "Tab-delimited text": r"PT\tAU\t",
}
# The lookahead lists the patterns' first characters, and makes the search several times faster.
_RECORD_LINE = re.compile(
    rf"\n(?=[\ufeff<%@EIPR])\ufeff?(?:{'|'.join(f'({p})' for p in _RECORD_LINES.values())})"
)
# For each format: what shows that a file marks its ends, a record's start, and the mark of an end.
_END_MARKERS = {
    "RIS": ("\nER  -", "\nTY  -", "\nER  -"),
    "PubMed XML": ("<PubmedArticleSet>", "<Pubmed", "</PubmedArticleSet>"),
    "EndNote XML": ("<records>", "<record>", "</records>"),
    "ICTRP XML": ("<Trials_downloaded_from_ICTRP>", "<Trial>", "</Trials_downloaded_from_ICTRP>"),
}
_TITLE_CELL = re.compile(r'itle"?[,;\t](?! )')
_CELL_BOUNDARY = re.compile(r'"?[,;\t](?! )"?')
_COCHRANE_COUNTER = re.compile(r"Record #(\d{1,7}) of (\d{1,7})\n(?:Provider|ID):")
_API_TOTAL = re.compile(r'"totalCount"\s*:\s*(\d{1,9})')


class CompletenessCheck:
    """The evidence that a search's exports are whole. One export may be saved as several files."""

    def __init__(self) -> None:
        self._cochrane_ends: dict[int, tuple[int, Path]] = {}  # the last record, by stated total
        self._pubmed_files: list[tuple[Path, int]] = []
        self._continued_pages: list[Path] = []
        self._api_counts: Counter[str] = Counter()

    def add_file(self, file: SearchFile, export_format: ExportFormat, record_count: int) -> None:
        """Record what `file` states about its length.

        Raises:
            InputError: `file` holds a second format, or was cut off.
        """
        if export_format is clinicaltrials_json.FORMAT:
            self._add_api_page(file, record_count)
        elif export_format is not tabular.FORMAT:  # a table's reader refuses any other text
            self._scan_text(file, export_format)
        elif record_count == XLS_RECORD_LIMIT:
            raise InputError(
                f"{file.name} has exactly {record_count:,} records, the row limit of an .xls "
                "sheet, so it was probably cut off. Give the database's own export."
            )
        if export_format is medline.FORMAT or _is_pubmed_csv(file, export_format):
            self._pubmed_files.append((file.name, record_count))

    def check_totals(self) -> None:
        """Raise InputError if the files end before the search did."""
        for total, (last_number, name) in self._cochrane_ends.items():
            if last_number < total:
                raise InputError(
                    f"{name} ends at record {last_number:,} of {total:,}. Export it again."
                )
        counts = self._api_counts
        if self._continued_pages and (counts["studies"] < counts["total"] or not counts["last"]):
            raise InputError(
                f"{self._continued_pages[-1]} has a nextPageToken, and the search lacks some of "
                "the later pages. Download every page from ClinicalTrials.gov."
            )
        if [count for _, count in self._pubmed_files] == [PUBMED_EXPORT_LIMIT]:
            raise InputError(
                f"{self._pubmed_files[0][0]} has exactly {PUBMED_EXPORT_LIMIT:,} records, the most "
                "that PubMed exports, so it was probably cut off. Export the search in several "
                "date ranges, or use --query."
            )

    def _add_api_page(self, file: SearchFile, record_count: int) -> None:
        text = "".join(read_text(file.path))
        totals = [self._api_counts["total"], *map(int, _API_TOTAL.findall(text))]
        self._api_counts["total"] = max(totals)
        self._api_counts["studies"] += record_count
        if re.search(r'"nextPageToken"\s*:\s*"[^"]', text):
            self._continued_pages.append(file.name)
        else:
            self._api_counts["last"] += 1

    def _scan_text(self, file: SearchFile, export_format: ExportFormat) -> None:
        evidence, start, end = _END_MARKERS.get(export_format.name, ("", "", ""))
        has_end_markers = is_unclosed = False
        for text in _read_overlapping_blocks(file.path):
            has_end_markers = has_end_markers or evidence in text
            if start in text or end in text:
                is_unclosed = text.rfind(start) > text.rfind(end)
            for name in _find_formats(text, skips_ris_records=export_format is ris.FORMAT):
                if name != export_format.name:
                    raise InputError(
                        f"{file.name} holds records in two formats, {export_format.name} and "
                        f"{name}. Give each export as a file of its own."
                    )
            for number, total in _COCHRANE_COUNTER.findall(text):
                last = (int(number), file.name)
                ends = self._cochrane_ends
                ends[int(total)] = max(last, ends.get(int(total), last))
        if has_end_markers and is_unclosed:
            raise InputError(
                f"{file.name} ends without `{end.strip()}`, so it was probably cut off and later "
                "records are missing. Export it again."
            )


def _is_pubmed_csv(file: SearchFile, export_format: ExportFormat) -> bool:
    if export_format is not tabular.FORMAT or file.path.suffix.lower() in tabular.BINARY_SUFFIXES:
        return False
    return bool(re.match(r"\W*PMID\W+Title\W+Authors\W+Citation", next(read_text(file.path))))


def _read_overlapping_blocks(path: Path) -> Iterator[str]:
    """Yield the text in blocks that overlap, so that no short match is divided between two."""
    text = ""
    try:
        for block in read_text(path):
            yield (text := text[-_OVERLAP_CHARACTERS:] + block)
    except NotTextError:  # the XML reader accepts NUL characters, and its markup is ASCII
        for raw_block in read_byte_blocks(path, MAX_FILE_BYTES):
            yield (text := text[-_OVERLAP_CHARACTERS:] + raw_block.decode("latin-1"))


def _find_formats(text: str, skips_ris_records: bool) -> Iterator[str]:
    """Yield the format of each record or table header in `text`.

    Args:
        text: A block of an export.
        skips_ris_records: Whether to ignore what a RIS record quotes, as in its notes.
    """
    names = list(_RECORD_LINES)
    matches = [(m.start(), names[(m.lastindex or 0) - 1]) for m in _RECORD_LINE.finditer(text)]
    matches += [
        (match.start(), tabular.FORMAT.name)
        for match in _TITLE_CELL.finditer(text)
        if _is_header_line(text, match.start())
    ]
    for offset, name in matches:
        if not skips_ris_records or (name != ris.FORMAT.name and _is_between_records(text, offset)):
            yield name


def _is_between_records(text: str, offset: int) -> bool:
    return text.rfind("\nER  -", 0, offset) > text.rfind("\nTY  -", 0, offset)


def _is_header_line(text: str, offset: int) -> bool:
    """Test the line at `offset`: an abstract can also list `title,abstract,keywords`."""
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : start + _OVERLAP_CHARACTERS].partition("\n")[0]
    if not start or line.startswith((" ", "PT\t", "Reference Type\t")):
        return False
    cells = _CELL_BOUNDARY.split(line.strip('\ufeff"'))
    return max(map(len, cells)) < 60 and is_export_header(cells)
