"""EndNote XML, which Mendeley and Zotero write too."""

from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import Citation, ExportFormat
from evimart.trials.reading.xml import Element, XmlFile, get_text


def read_citations(path: Path) -> Iterator[Citation]:
    return XmlFile(path).read_records("record", _convert_record)


def _convert_record(record: Element) -> Citation:
    def get_first(*paths: str) -> str:
        return next(filter(None, (get_text(record.find(path)) for path in paths)), "")

    def get_lines(*paths: str) -> list[str]:
        elements = (element for path in paths for element in record.iterfind(path))
        return [line for element in elements for line in get_text(element).splitlines()]

    database = " ".join(get_lines("remote-database-name", "remote-database-provider"))
    types = [element.get("name", "") for element in record.iterfind("ref-type")]
    return Citation(
        title=get_first("titles/title", "titles/translated-title"),
        abstract=get_first("abstract"),
        journal=get_first("titles/secondary-title", "periodical/full-title", "titles/alt-title"),
        date=get_first("dates/year", "dates/pub-dates/date"),
        volume=get_first("volume"),
        issue=get_first("number", "issue"),
        pages=get_first("pages", "custom7"),
        pmid=get_first("custom5") if "embase" in database.lower() else "",
        doi=get_first("electronic-resource-num"),
        database=database,
        accession=get_first("accession-num"),
        reference_type="".join(types[:1]),
        notes="\n".join(get_lines("notes")),
        authors=get_lines("contributors/authors/author"),
        affiliations=get_lines("auth-address"),
        keywords=get_lines("keywords/keyword"),
        publication_types=types + get_lines("work-type"),
        links=get_lines("urls/related-urls/url", "urls/web-urls/url", "custom3"),
    )


FORMAT = ExportFormat("EndNote XML", r"<xml>\s*<records[\s/>]", read_citations, b"<record>")
