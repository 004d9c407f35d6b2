"""PubMed XML: searches, EFetch responses, and baseline and update files."""

import re
from pathlib import Path

from evimart.trials.reading.citation import Citation, Deletion, Entries, ExportFormat
from evimart.trials.reading.xml import Element, XmlFile, get_text

_START = re.compile(rb"<Pubmed(?:Book)?Article[\s>]")
_DELETIONS = re.compile(rb"<Delete(Citation|Document)>(.*?)(?:</Delete\1>|\Z)", re.DOTALL)
_PMID = re.compile(rb"""<PMID(?: Version=["'](\d{1,4})["'])?>\s*(\d{1,9})\s*<""")
_RELATIONS = {
    "ErratumFor": "Erratum for",
    "ErratumIn": "Erratum in",
    "RetractionOf": "Retraction of",
    "RetractionIn": "Retraction in",
    "ExpressionOfConcernFor": "Expression of concern for",
    "ExpressionOfConcernIn": "Expression of concern in",
    "UpdateOf": "Update of",
    "UpdateIn": "Update in",
    "RepublishedFrom": "Republished from",
    "RepublishedIn": "Republished in",
    "CorrectedandRepublishedFrom": "Corrected and republished from",
    "CorrectedandRepublishedIn": "Corrected and republished in",
    "RetractedandRepublishedFrom": "Retracted and republished from",
    "RetractedandRepublishedIn": "Retracted and republished in",
}
_LIST_FIELDS = {
    "DescriptorName": "mesh",
    "NameOfSubstance": "substances",
    "PublicationType": "publication_types",
    "GrantID": "grants",
    "Keyword": "keywords",
    "CollectiveName": "group_authors",
    "Affiliation": "affiliations",
}
_TEXT_FIELDS = {
    "ArticleTitle": "title",
    "Title": "journal",
    "Volume": "volume",
    "Issue": "issue",
    "MedlinePgn": "pages",
}
_TAGS = (
    *(*_LIST_FIELDS, *_TEXT_FIELDS, "LastName", "AbstractText", "PubDate", "PMID", "StartPage"),
    *("ELocationID", "ArticleId", "CommentsCorrections", "DataBankName", "AccessionNumber"),
)
# These describe other articles and other people. They are also much of a record's length.
_SKIPPED_ELEMENTS = [
    (b"<" + tag, b"</%s>" % tag)
    for tag in (b"ReferenceList", b"History", b"InvestigatorList", b"PersonalNameSubjectList")
]


def read_entries(path: Path) -> Entries:
    file = XmlFile(path)
    for line, record, remainder in file.split_records(_START):
        if record:
            citation = file.parse_record(_remove_skipped_elements(record), line, _convert_article)
            if citation.problem:
                citation.problem += _describe_pmid(record)
            yield citation
        if b"<PMID" in remainder:
            yield from _read_between_records(remainder, line + record.count(b"\n"))


def _read_between_records(content: bytes, line: int) -> Entries:
    if b"<PMID" in (stray := _DELETIONS.sub(b"", content)):
        yield Citation(line + 1, problem=f"it lacks <PubmedArticle>{_describe_pmid(stray)}")
    for _, deleted in _DELETIONS.findall(content):
        for version, pmid in _PMID.findall(deleted):
            yield Deletion(pmid.decode(), int(version or 1))


def _describe_pmid(record: bytes) -> str:
    return f" (PMID {match[2].decode()})" if (match := _PMID.search(record)) else ""


def _remove_skipped_elements(record: bytes) -> bytes:
    for opening, closing in _SKIPPED_ELEMENTS:
        if (end := record.rfind(closing)) >= 0 and (begin := record.find(opening, 0, end)) >= 0:
            record = record[:begin] + record[end + len(closing) :]
    return record


def _convert_article(article: Element) -> Citation:
    citation = Citation(database="PubMed")
    if article.tag == "PubmedBookArticle":
        _convert_book(article, citation)
    abstract: list[str] = []
    translations: list[str] = []
    data_bank = ""
    for element in article.iter(*_TAGS):
        tag = element.tag
        text = get_text(element) if len(element) else element.text or ""
        if tag == "LastName":
            if _get_parent(element).get("ValidYN") != "N":  # a misspelling that an erratum replaced
                given = element.getnext()
                has_given = given is not None and given.tag in ("ForeName", "Initials")
                citation.authors.append(f"{text}, {get_text(given)}" if has_given else f"{text},")
        elif tag in _LIST_FIELDS:
            getattr(citation, _LIST_FIELDS[tag]).append(text)
        elif tag in _TEXT_FIELDS:
            setattr(citation, _TEXT_FIELDS[tag], text)
        elif tag == "AbstractText":
            label = element.get("Label", "UNLABELLED")
            part = text if label == "UNLABELLED" else f"{label}: {text}"
            is_translation = _get_parent(element).tag == "OtherAbstract"
            (translations if is_translation else abstract).append(part)
        elif tag == "PubDate":
            citation.date = " ".join(map(get_text, element))
        elif tag == "PMID":
            if not citation.pmid:  # later ones are those of comments and errata
                citation.pmid, version = text, element.get("Version", "")
                citation.version = int(version) if version.isdecimal() and len(version) < 5 else 1
        elif tag == "StartPage":  # MedlinePgn, if present, follows and replaces it
            last_page = _get_parent(element).findtext("EndPage")
            citation.pages = f"{text}-{last_page}" if last_page else text
        elif tag == "DataBankName":
            data_bank = text
        elif tag == "AccessionNumber":  # which may lack its registry's prefix
            citation.registrations.append(f"{data_bank} {text}")
        elif tag == "CommentsCorrections":
            if relation := _RELATIONS.get(element.get("RefType", "")):
                source, pmid = element.findtext("RefSource"), element.findtext("PMID")
                citation.relations.append(f"{relation}: {source} PMID: {pmid}")
        elif "doi" in (element.get("IdType"), element.get("EIdType")):
            if element.get("ValidYN") != "N":
                citation.doi = citation.doi or text
        elif tag == "ELocationID" and len(text) < 12:
            citation.pages = citation.pages or text  # an article number
    citation.abstract = " ".join(abstract or translations)
    citation.title = citation.title or get_text(article.find(".//VernacularTitle"))
    if not (citation.title or citation.journal):
        citation.problem = "it has no title or journal"
    return citation


def _get_parent(element: Element) -> Element:
    return element.getparent()  # type: ignore[return-value]


def _convert_book(article: Element, citation: Citation) -> None:
    """Set the book's fields. A chapter's own title, if there is one, replaces the title later."""
    citation.title = citation.journal = get_text(article.find(".//BookTitle"))
    citation.reference_type = "BOOK" if article.find(".//ArticleTitle") is None else "CHAP"
    for editors in article.findall(".//AuthorList[@Type='editors']"):
        editors.clear()


FORMAT = ExportFormat(
    "PubMed XML", r"<Pubmed(?:Book)?Article(?:Set)?[\s/>]", read_entries, b"<PubmedArticle>"
)
