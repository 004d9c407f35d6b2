"""Telling a table's records from the rows that people and spreadsheets add around them."""

import re
from collections.abc import Sequence

from evimart.trials.reading.citation import Citation
from evimart.trials.reading.columns import convert_row, is_export_header, map_header
from evimart.trials.screening.columns import is_decision_column

_WORD = re.compile(r"[^\W\d_]+")
_SUMMARY_WORDS = frozenset(
    {"total", "totals", "subtotal", "sub", "grand", "sum", "count", "average", "mean", "n"}
    | {"records", "rows"}
)
_MAX_NAME_CHARACTERS = 80
_YEAR = re.compile(r"(?:19|20)\d\d")
_BRACKETED = re.compile(r"\([^()]{1,30}\)|\[[^\[\]]{1,30}\]")


class RowConverter:
    """Converts the rows below `header`, which names all of a table's columns, in order."""

    def __init__(self, header: Sequence[str]) -> None:
        self._is_first = True
        self._set_header(header)

    def convert_cells(self, cells: Sequence[str]) -> Citation | None:
        """Return None for a blank row, a repeated header, or a row of units or of totals.

        A later header with other names starts a second table, and applies to the rows below it.
        """
        if tuple(cells) == self._header or _is_blank_or_summary(cells):
            return None
        if _is_header(cells):
            self._set_header(cells)
            return None
        citation = convert_row(self._names, cells)
        citation.decision_cells = [
            (self._header[index], value)
            for index in self._decision_indices
            if index < len(cells) and (value := cells[index].strip())
        ]
        is_first, self._is_first = self._is_first, False
        return None if is_first and _is_units_row(cells, citation) else citation

    def _set_header(self, header: Sequence[str]) -> None:
        self._header, self._names = tuple(header), map_header(header)
        self._decision_indices = [
            index
            for index, name in enumerate(header)
            if not self._names[index] and is_decision_column(name)
        ]


def is_record_or_header(header: Sequence[str], cells: Sequence[str]) -> bool:
    """Test whether `cells`, a row above `header`, is more than a caption or a note."""
    if _is_header(cells):
        return True
    citation = convert_row(map_header(header), cells)
    is_cited = (
        citation.doi.count("10.") or citation.pmid.isdecimal() or len(citation.abstract) > 100
    )
    is_dated = _YEAR.search(citation.date) and (citation.authors or citation.accession)
    return bool(citation.title and (is_cited or is_dated))


def _is_header(cells: Sequence[str]) -> bool:
    if any(map(str.isdecimal, cells)):  # as in most records, and far faster to test
        return False
    return max(map(len, cells), default=0) < _MAX_NAME_CHARACTERS and is_export_header(cells)


def _is_blank_or_summary(cells: Sequence[str]) -> bool:
    text = " ".join(cells)
    if not (first_word := _WORD.search(text)):
        return not any(map(str.isdigit, text))  # a record may have only its PMID
    return first_word[0].lower() in _SUMMARY_WORDS and _SUMMARY_WORDS.issuperset(
        _WORD.findall(text.lower())
    )


def _is_units_row(cells: Sequence[str], citation: Citation) -> bool:
    """Test for a row without a digit, whose cells are all in brackets or name no article."""
    values = list(filter(None, map(str.strip, cells)))
    if any(map(str.isdigit, "".join(values))):
        return False
    is_named = _WORD.search(" ".join([citation.title, citation.abstract, *citation.authors]))
    return not is_named or (len(values) > 1 and all(map(_BRACKETED.fullmatch, values)))
