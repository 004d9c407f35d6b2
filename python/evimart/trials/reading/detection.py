"""Deciding whether a file is read, skipped, or stops the run.

A file that may hold records is never skipped: the review would silently lose them.
"""

import re

from evimart.errors import InputError
from evimart.io.text import NotTextError, read_text_blocks
from evimart.trials import registry
from evimart.trials.reading import documents
from evimart.trials.reading.citation import MAX_FILE_BYTES, ExportFormat, NotAnExportError
from evimart.trials.reading.files import SearchFile
from evimart.trials.reading.formats import detect_format, tabular

_HEAD_CHARACTERS = 50_000
_EXPORT_SUFFIXES = (".ris", ".nbib", ".bib", ".bibtex", ".enw", ".ciw", ".ovd", ".cgi", ".medline")
_TEXT_SUFFIXES = (*_EXPORT_SUFFIXES, ".txt", ".csv", ".tsv", ".xml", ".json", ".jsonl", ".gz", "")
_UNSUPPORTED_CONTAINERS = {
    **dict.fromkeys((".enl", ".enlx"), "an EndNote library. Export it as RIS or XML"),
    **dict.fromkeys(
        (".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"),
        "an archive that is neither zip nor gzip. Unpack it",
    ),
    ".asreview": "an ASReview project. Export its dataset as CSV or RIS",
}
_OWN_OUTPUT = re.compile(
    r"<meta name=\"generator\" content=\"evimart"
    r"|(?:^|[,;\t])\"?(?:cluster_id|matched_by|article_id_a)\"?(?:[,;\t]|\r?$)",
    re.MULTILINE,
)
_TITLE_FIELD = re.compile(
    r"<(?:\w+:)?[\w-]*title[\s>](?!(?s:.*)</head>)|\"\w*title\"\s*:"  # XML but not HTML, and JSON
    r"|^[ \t]*(?-i:TI|T1)[ \t]*[-:]|^<\d+\.? ?>\s*$"  # tagged text
    r"|(?:^|[,;\t])\"?(?:\w+[ _])?(?:title|titel|titre|t[ií]tulo|doi|pmid)\"?(?:[,;\t])"  # a header
    r"|[,;\t]\"?(?:title|doi|pmid)\"?\s*$|\A\s*(?:pmid|doi)s?\s*$"
    r"|\A\s*1[.:] (?s:.*)PMID: \d",  # PubMed's summary and abstract texts
    re.IGNORECASE | re.MULTILINE,
)
# One such line is also the heading of many a note.
_LABELLED_FIELD = re.compile(
    r"^[ \t]*(?:Title|Abstract|Journal|Source)[ \t]*(?:\([^)]*\))?:", re.IGNORECASE | re.MULTILINE
)
_REFERENCE = re.compile(
    r"^.*?(?:\b10\.\d{4,9}/\S|\bPMID:? ?\d"
    r"|\b(?:19|20)\d\d\b.{0,300}?\d ?\(\d+\)[:,] ?\d|\b(?:19|20)\d\d[^;\n]{0,8};\d+:\d)"
    r"|^\d{7,8}\s*$",
    re.MULTILINE,
)
_MIN_REFERENCE_LINES = 3
_MIN_DOCUMENT_REFERENCE_LINES = 6  # a paper's first page cites itself and its registration
_RECORD_TITLE = re.compile(r"^[ \t]*(?:Title|TI|T1)[ \t]*(?:[-:]|$)", re.MULTILINE)
_REMEDY = "Export the search as RIS, or move the file out of the search's directory."


def choose_format(file: SearchFile, skips_own_exports: bool = True) -> ExportFormat:
    """Return the format in which to read `file`.

    Args:
        file: The file.
        skips_own_exports: Whether evimart's own export is read only if it is given by name.

    Raises:
        NotAnExportError: The file holds no records, or is evimart's own export of them.
        InputError: The file may hold records, in no format that is read.
    """
    suffix = file.name.suffix.lower()
    if file.name.name.startswith("~$"):
        raise NotAnExportError(f"{file.name} is the lock file of an open document.")
    if not file.path.stat().st_size:
        raise NotAnExportError(f"{file.name} is empty.")
    if description := _UNSUPPORTED_CONTAINERS.get(suffix):
        raise InputError(f"{file.name} is {description}, or move it out of the search.")
    if suffix in documents.SUFFIXES:
        if _is_reference_list(documents.read_first_page(file.path)):
            raise InputError(
                f"{file.name} lists references, in a document that is not read. {_REMEDY}"
            )
        raise NotAnExportError(f"{file.name} is a document, not a search export.")
    if suffix in tabular.BINARY_SUFFIXES:
        heads = tabular.read_heads(file.path)
        head = "\n".join(heads.values())
        export_format = tabular.FORMAT if tabular.has_export_header(head) else None
        if export_format and not _is_own_output(head):
            _check_unread_sheets(file, heads)
    else:
        head = _read_head(file)
        export_format = detect_format(head)
    accepts_own_export = export_format and (file.is_named or not skips_own_exports)
    if not accepts_own_export and _is_own_output(head):
        raise NotAnExportError(f"{file.name} was written by evimart.")
    if export_format:
        return export_format
    if not head.strip():
        raise NotAnExportError(f"{file.name} is empty.")
    if suffix in _EXPORT_SUFFIXES or _may_hold_records(head):
        raise InputError(f"{file.name} may hold records, in a format that is not read. {_REMEDY}")
    remedy = " Give RIS, or a table with a Title column and Authors, Abstract, PMID or DOI."
    raise NotAnExportError(f"{file.name} is not a search export.{remedy if file.is_named else ''}")


def _check_unread_sheets(file: SearchFile, heads: dict[str | None, str]) -> None:
    for sheet, head in heads.items():
        if not tabular.has_export_header(head) and _may_hold_records(head):
            raise InputError(
                f"{file.name}, sheet '{sheet}' may hold records, but has no header with Title and "
                "one of Authors, Abstract, PMID and DOI. Add the header, or remove the sheet."
            )


def _read_head(file: SearchFile) -> str:
    try:
        return next(read_text_blocks(file.path, MAX_FILE_BYTES), "")[:_HEAD_CHARACTERS]
    except NotTextError:
        if file.name.suffix.lower() in _TEXT_SUFFIXES:
            raise
        raise NotAnExportError(f"{file.name} is not a text file.") from None


def _is_own_output(head: str) -> bool:
    """Test for evimart's marks. A library that has other records too is not evimart's export."""
    marked_count = head.count("\nDP  - evimart")
    unmarked_count = head.count("\nER  -") - marked_count
    return bool(_OWN_OUTPUT.search(head)) or (marked_count > 0 and unmarked_count <= 0)


def _is_reference_list(page: str) -> bool:
    """Test a document's first page, since every paper and protocol ends with references."""
    return (
        detect_format(page) not in (None, tabular.FORMAT)
        or len(_RECORD_TITLE.findall(page)) > 1
        or _count_reference_lines(page) >= _MIN_DOCUMENT_REFERENCE_LINES
    )


def _may_hold_records(head: str) -> bool:
    """Test for a citation's fields in `head`, or several lines that cite an article or trial."""
    lines = "\n".join(line[:1000] for line in head.splitlines())
    return (
        bool(_TITLE_FIELD.search(lines))
        or len(_LABELLED_FIELD.findall(lines)) > 1
        or _count_reference_lines(lines) >= _MIN_REFERENCE_LINES
    )


def _count_reference_lines(text: str) -> int:
    """Count the lines that cite an article, or a trial in any registry."""
    lines = text.split("\n")
    return sum(bool(_REFERENCE.match(line) or registry.find_numbers(line)) for line in lines)
