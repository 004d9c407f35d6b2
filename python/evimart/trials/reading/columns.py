"""The column names of vendors' tables, and the mapping of a row to a citation."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta

from evimart.io.names import normalize_name
from evimart.trials.identifiers import expand_scientific_notation
from evimart.trials.names import invert_name, split_authors
from evimart.trials.reading.citation import REGISTRY_RECORD, Citation
from evimart.trials.reading.fields import Fields

_REGISTRY_NUMBER = ("NCT Number", "TrialID", "Trial number")
# Names are in order of preference. Two-letter ones are Web of Science's, dotted ones OpenAlex's.
_TEXT_COLUMNS = {
    "title": (
        *("Title", "Article Title", "Study Title", "Document Title", "Public Title"),
        *("Title Primary", "Primary Title", "Brief Title", "Item Title", "display_name", "TI"),
        *("Scientific Title", "Official Title", "Original Title", "Title of the trial"),
    ),
    "abstract": ("Abstract", "Abstract Note", "Brief Summary", "notes_abstract", "AB"),
    "journal": (
        *("Journal", "Journal/Book", "Source Title", "Publication Title", "Journal Title"),
        *("Journal Name", "Periodical Full", "Periodical Abbrev", "Secondary Title", "pubtitle"),
        *("primary_location.source.display_name", "host_venue.display_name", "SO", "Book Title"),
    ),
    "date": (
        *("Year", "Publication Year", "Published Year", "Pub Year", "PY", "Publication Date"),
        *("Date", "Date of Publication", "Date Published", "pubdate", "First Posted"),
        *("Date Registration3", "Date Registration", "Decision date", "Start Date"),
    ),
    "volume": ("Volume", "biblio.volume", "VL"),
    "issue": ("Issue", "Issue Number", "biblio.issue", "IS"),
    "pmid": ("PMID", "PubMed ID", "Medline PMID", "ids.pmid", "PM"),
    "doi": ("DOI", "Item DOI", "ids.doi", "DI"),
    "accession": (
        *("Accession Number", *_REGISTRY_NUMBER, "CENTRAL ID", "UT (Unique WOS ID)", "UT"),
        *("EID", "PUI", "Lens ID"),
    ),
    "database": ("Database", "Database Name", "Name of Database", "Source Register"),
    "reference_type": ("Item Type", "Reference Type", "Type of Reference", "Type"),
    "acronym": ("Acronym",),
    "screening_label": ("asreview_label", "label_included", "final_included", "included"),
    "label": ("Trial",),
}
_LIST_COLUMNS = {
    "affiliations": ("Affiliations", "Author Address", "Addresses"),
    "keywords": (
        *("Keywords", "Author Keywords", "Index Keywords", "Manual Tags", "Subjects"),
        *("Conditions", "Condition", "Medical conditions", "DE"),
    ),
    "group_authors": ("Group Authors", "CA"),
    "mesh": ("MeSH", "MeSH Terms"),
    "publication_types": (
        "Publication Type",
        "Publication Types",
        "Document Type",
        "Doctype",
        "DT",
    ),
    "links": ("URL", "Link", "Study URL", "Web Address", "Extra", "PLink", "Embase Link"),
    "registrations": (
        *("Registry Numbers", "Clinical Trial Numbers", "Trial Registration"),
        *("CTgov ID", "ICTRP ID"),
    ),
    "secondary_ids": ("Other IDs", "Secondary ID", "Secondary IDs"),
}
_FIRST_PAGE = (
    *("Pages", "Page Start", "Start Page", "First Page", "biblio.first_page", "BP"),
    *("Article Number", "Art. No.", "AR"),
)
_LAST_PAGE = ("Page End", "End Page", "Last Page", "Other Pages", "biblio.last_page", "EP")
_AUTHORS = (
    *("Authors", "Author", "Author(s)", "Author Names", "Authors, Primary", "First Authors"),
    *("AF", "AU"),
)
_AUTHORS_GIVEN_NAME_FIRST = (
    *("Author/s", "authorships.author.display_name", "authorships.raw_author_name"),
)
_NOTES = ("Notes", "Note")
_AFFILIATION_LISTS = ("authorships.raw_affiliation_strings", "Author Addresses", "C1")
# OpenAlex separates affiliations with bars. Embase and Web of Science put authors before each.
_AFFILIATION_SEPARATOR = re.compile(r"\||(?:^| , )\([^()]*\) |(?:^|; )\[[^\[\]]*\] ")
# A registry entry has no abstract, so these columns stand in for one.
_REGISTRY_DESCRIPTION = (
    *("Scientific Title", "Official Title", "Brief Summary", "Intervention", "Interventions"),
    *("Product", "Primary Outcome", "Primary Outcome Measures", "Primary endpoint"),
)
_SPONSOR = ("Sponsor", "Primary Sponsor", "Sponsor/Co-Sponsors")
# These names mean something else in a table that also has a more specific column.
_AMBIGUOUS_COLUMNS = {"Source": "journal", "Publication": "journal", "Number": "issue"}

COLUMN_NAMES = list(
    dict.fromkeys(
        [
            *(name for names in (_TEXT_COLUMNS | _LIST_COLUMNS).values() for name in names),
            *(*_FIRST_PAGE, *_LAST_PAGE, *_AUTHORS, *_AUTHORS_GIVEN_NAME_FIRST, *_NOTES),
            *(*_REGISTRY_DESCRIPTION, *_SPONSOR, *_AMBIGUOUS_COLUMNS),
            *(*_AFFILIATION_LISTS, "Citation", "PT"),
        ]
    )
)
_CANONICAL_NAMES = {normalize_name(name): name for name in COLUMN_NAMES}
_CITATION_EVIDENCE = {
    *(*_AUTHORS, *_AUTHORS_GIVEN_NAME_FIRST),
    *(name for field in ("abstract", "pmid", "doi", "accession") for name in _TEXT_COLUMNS[field]),
}
# PubMed's "Lancet. 2019 Oct 26;394(10208):1483-1485. doi: ..."
_PUBMED_CITATION = re.compile(r"\d{4}[^;.]{0,30};([^(:.]*)(?:\(([^)]*)\))?(?::([^.]*))?")
_FORMATTED_INTEGER = re.compile(r"(?P<whole>\d+)[.,]0{1,2}|(?P<grouped>\d{1,3}(?:[,.' ]\d{3}){2,})")
_SERIAL_DATE, _SERIAL_DATE_ORIGIN = re.compile(r"[3-5]\d{4}"), date(1899, 12, 30)
_TEXT_FORMULA = re.compile(r'="(.*)"')  # EBSCO's way to stop Excel from converting a value


def map_header(header: Sequence[str]) -> list[str]:
    """Return the name in `COLUMN_NAMES` for each name in `header`, or "" for an unknown one."""
    names = [_CANONICAL_NAMES.get(normalize_name(name), "") for name in header]
    for index, name in enumerate(names):
        if len(name) == 2 and "PT" not in names:  # "ti,ab" is also a line of a search strategy
            names[index] = ""
        elif field := _AMBIGUOUS_COLUMNS.get(name):
            is_only_column = set(names).isdisjoint(_TEXT_COLUMNS[field])
            names[index] = _TEXT_COLUMNS[field][0] if is_only_column else ""
    return names


def is_export_header(header: Sequence[str]) -> bool:
    """Test whether `header` has a title and one of authors, abstract or an identifier."""
    names = set(map_header(header))
    return bool(names.intersection(_TEXT_COLUMNS["title"]) and names & _CITATION_EVIDENCE)


def convert_row(names: Sequence[str], cells: Sequence[str | None]) -> Citation:
    """Map a row to a citation.

    Args:
        names: The result of `map_header`.
        cells: The row's values, in the same order.
    """
    fields = Fields(zip(names, map(_clean_cell, cells), strict=False))
    citation = fields.build_citation(_TEXT_COLUMNS, _LIST_COLUMNS)
    citation.pages = fields.get_page_range(_FIRST_PAGE, _LAST_PAGE)
    for field in ("date", "volume", "issue", "pages", "pmid", "accession"):
        setattr(citation, field, _restore_integer(getattr(citation, field)))
    if _SERIAL_DATE.fullmatch(citation.date):
        citation.date = str(_SERIAL_DATE_ORIGIN + timedelta(int(citation.date)))
    citation.notes = "\n".join(fields.get_all(*_NOTES))
    citation.authors = split_authors(fields.get_first(*_AUTHORS)) or [
        invert_name(name) for name in split_authors(fields.get_first(*_AUTHORS_GIVEN_NAME_FIRST))
    ]
    citation.affiliations += _AFFILIATION_SEPARATOR.split(fields.get_first(*_AFFILIATION_LISTS))
    if not citation.volume and (match := _PUBMED_CITATION.search(fields.get_first("Citation"))):
        citation.volume, citation.issue, citation.pages = match.groups("")
    if fields.get_first(*_REGISTRY_NUMBER) and not citation.journal:
        citation.publication_types.append(REGISTRY_RECORD)
        citation.affiliations += fields.get_all(*_SPONSOR)
        texts = [citation.title, *fields.get_all(*_REGISTRY_DESCRIPTION)]
        _, *parts = dict.fromkeys(" ".join(text.split()) for text in texts)
        description = " ".join(parts)
        citation.abstract = fields.get_first("Abstract") or description
    return citation


def _restore_integer(text: str) -> str:
    """Undo a spreadsheet's number format. A number that it has rounded stays as it is."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if text.isdecimal():
        return text
    if match := _FORMATTED_INTEGER.fullmatch(text):
        return re.sub(r"\D", "", match["grouped"] or match["whole"])
    return expand_scientific_notation(text) or text


def _clean_cell(cell: str | None) -> str:
    cell = (cell or "").strip()
    return match[1] if cell.startswith("=") and (match := _TEXT_FORMULA.fullmatch(cell)) else cell
