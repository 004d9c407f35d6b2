"""JSON lines: one record per line, labelled by `search` and `trial` for training."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import Citation, ExportFormat
from evimart.trials.reading.splitting import split_text

_TEXT_FIELDS = {
    **{key: key for key in ("title", "abstract", "journal", "volume", "issue", "pages")},
    **{"pmid": "pmid", "doi": "doi", "year": "date"},
    **{"search": "topic", "trial": "label", "id": "given_id"},
}
_LIST_FIELDS = (
    *("authors", "group_authors", "affiliations", "grants", "substances"),
    *("mesh", "keywords", "publication_types"),
)


def read_citations(path: Path) -> Iterator[Citation]:
    for line, text in split_text(path, re.compile("\n")):
        if text.strip():
            citation = _parse_line(text)
            citation.line = line
            yield citation


def _parse_line(text: str) -> Citation:
    try:
        record = json.loads(text)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        return Citation(problem="not a JSON object")
    citation = Citation(registrations=convert_strings(record.get("registry_numbers")))
    for key, name in _TEXT_FIELDS.items():
        setattr(citation, name, " ".join(convert_strings(record.get(key))))
    for key in _LIST_FIELDS:
        setattr(citation, key, convert_strings(record.get(key)))
    return citation


def convert_strings(value: object) -> list[str]:
    """Return the strings and integers in a JSON scalar or array, as strings."""
    values = value if isinstance(value, list) else [value]
    # JSON can encode half a surrogate pair, which no table can store.
    return [str(v).encode(errors="replace").decode() for v in values if isinstance(v, str | int)]


# A title key after an opening bracket would be a nested record's, as in an API's response.
FORMAT = ExportFormat(
    "JSON lines", r'\A\s*\{(?:(?!\[\s*\{)[^\n])*"title"\s*:', read_citations, b'"title":'
)
