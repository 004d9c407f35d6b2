"""The first page of a PDF or Word document, which shows whether it lists references."""

import logging
from pathlib import Path

lazy import docx
lazy from pypdf import PdfReader

SUFFIXES = (".pdf", ".docx")
PAGE_CHARACTERS = 4_000

# Its warnings are about flaws that don't matter here.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_first_page(path: Path) -> str:
    """Return the text of the first page, or "" if the document is damaged, locked or an image."""
    try:
        if path.suffix.lower() == ".pdf":
            return PdfReader(path).pages[0].extract_text()
        paragraphs = docx.Document(str(path)).element.xpath("//w:p")  # those of tables too
        return "\n".join(paragraph.text for paragraph in paragraphs)[:PAGE_CHARACTERS]
    except Exception:  # neither library has a base class for the faults of a file
        return ""
