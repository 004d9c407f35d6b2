"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

lazy import bibtexparser
lazy from bibtexparser.middlewares import default_parse_stack
lazy from bibtexparser.middlewares.names import split_multiple_persons_names
lazy from bibtexparser.model import Entry, ParsingFailedBlock
lazy from pylatexenc.latex2text import LatexNodes2Text

from evimart.trials.names import convert_medline_name, invert_name, split_authors
from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields
from evimart.trials.reading.formats.web_of_science import find_grants
from evimart.trials.reading.splitting import read_text

# Its warnings would repeat the problems of `trials.records`.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_ENTRY_TYPES = (
    "article|book|conference|dataset|inbook|incollection|inproceedings|mastersthesis|misc|online"
    "|phdthesis|proceedings|report|string|techreport|thesis|unpublished"
)
_TEXT_KEYS = {
    **{"title": ("title",), "abstract": ("abstract",), "date": ("year", "date")},
    **{"journal": ("journal", "journaltitle", "booktitle"), "volume": ("volume",)},
    **{"issue": ("number", "issue"), "pages": ("pages", "article-number", "art_number", "eid")},
    **{"doi": ("doi",), "pmid": ("pmid", "pubmed_id", "pubmed-id")},
    **{"accession": ("unique-id", "accession_number"), "database": ("source",)},
}
_LIST_KEYS = {
    "keywords": ("keywords", "author_keywords", "keywords-plus"),
    "group_authors": ("group-author",),
    "publication_types": ("type", "document_type", "publication type"),
    "links": ("url", "eprint"),
}
_NOTE_KEYS = ("note", "annote", "author-email", "correspondence_address", "correspondence_address1")
_USED_KEYS = {
    *(key for keys in (_TEXT_KEYS | _LIST_KEYS).values() for key in keys),
    *(*_NOTE_KEYS, "affiliation", "affiliations", "funding-acknowledgement"),
}
# Web of Science starts each line of affiliations with their authors, or a corresponding author.
_AFFILIATED_AUTHORS = re.compile(r"^\s*(?:[^,;\n]+, [^,;\n]+; )*[^,;\n]+, [^,;\n]+, ", re.M)
_ESCAPED_CHARACTER = re.compile(r"\\+([%&_$#])")
_COMMAND = re.compile(r"\\[^%&_$#\\]")
_UNESCAPED_CHARACTER = re.compile(r"(?<!\\)[%&#]|(?<!\\)\$(?=\d[^\\$^_]*(?:\$\d|$))")


def read_citations(path: Path) -> Iterator[Citation]:
    library = bibtexparser.parse_string("".join(read_text(path)))
    for block in library.blocks:
        if isinstance(block, Entry):
            citation = _convert_entry(block)
        elif not isinstance(block, ParsingFailedBlock):
            continue
        elif isinstance(entry := block.ignore_error_block, Entry):
            # Exports repeat citation keys and fields, and the parser sets such entries aside.
            retried = bibtexparser.Library([*library.strings, entry])
            for middleware in default_parse_stack():
                retried = middleware.transform(retried)
            citation = _convert_entry(retried.entries[0])
        elif entry is None:
            citation = Citation(problem="not well-formed BibTeX: check its braces and commas")
        else:
            continue
        citation.line = (block.start_line or 0) + 1
        yield citation


def _convert_entry(entry: Entry) -> Citation:
    values = [(field.key.lower(), str(field.value)) for field in entry.fields]
    fields = Fields((key, _decode_latex(value)) for key, value in values if key in _USED_KEYS)
    citation = fields.build_citation(_TEXT_KEYS, _LIST_KEYS)
    citation.reference_type = entry.entry_type
    citation.notes = "\n".join(fields.get_all(*_NOTE_KEYS))
    citation.grants = find_grants(fields.get_all("funding-acknowledgement"))
    affiliations = fields.get_first("affiliation", "affiliations")
    if citation.accession.startswith(("ISI:", "WOS:")):
        affiliations = _AFFILIATED_AUTHORS.sub(";", affiliations)
    citation.affiliations = affiliations.split(";")
    if entry.entry_type in ("inproceedings", "conference"):
        citation.publication_types.append("Conference paper")
    if citation.accession == "" and entry.key.startswith("CN-"):
        citation.accession = entry.key
    for name in split_multiple_persons_names(" ".join(dict(values).get("author", "").split())):
        text = _decode_latex(name)
        if name.startswith("{") and name.endswith("}") and "," not in name and " " in name:
            citation.group_authors.append(text)
        elif name != "others":
            # The Cochrane Library separates all but the last author with commas.
            names = split_authors(text.rstrip(",")) if text.count(",") > 2 else [text]
            citation.authors += [invert_name(convert_medline_name(name)) for name in names]
    return citation


def _decode_latex(text: str) -> str:
    """Convert LaTeX to Unicode. Exports leave %, & and currency signs unescaped."""
    if not _COMMAND.search(text):  # most values, and the LaTeX parser is slow
        text = text.replace("``", "\u201c").replace("{''}", "\u201d")
        return _ESCAPED_CHARACTER.sub(r"\1", text).replace("{", "").replace("}", "").strip()
    escaped = _UNESCAPED_CHARACTER.sub(r"\\\g<0>", text)
    try:
        return LatexNodes2Text().latex_to_text(escaped).strip()
    except RecursionError:
        return text


FORMAT = ExportFormat(
    "BibTeX",
    rf"(?i){LINE_START}@(?:{_ENTRY_TYPES})\s*[{{(]",
    read_citations,
    b"\n@",
)
