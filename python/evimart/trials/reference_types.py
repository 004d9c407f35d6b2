"""Mapping the formats' names for a type of reference to RIS codes."""

from functools import lru_cache

_CODES = {
    "CHAP": (
        *("chap", "echap", "book section", "booksection", "book chapter"),
        *("inbook", "incollection"),
    ),
    "BOOK": ("book", "ebook", "edbook", "edited book", "book whole"),
    "THES": ("thes", "thesis", "dissertation", "dissertation thesis", "phdthesis", "mastersthesis"),
    "CPAPER": ("cpaper", "conference paper", "conferencepaper", "inproceedings", "conference"),
    "CONF": ("conf", "conference proceedings", "proceedings"),
    "ABST": ("abst", "abstract"),
    "RPRT": ("rprt", "report", "techreport"),
    "UNPB": ("unpb", "unpublished", "unpublished work", "preprint", "manuscript"),
    "ELEC": ("elec", "web", "web page", "webpage", "online"),
    "NEWS": ("news", "newspaper article", "newspaperarticle"),
    "MGZN": ("mgzn", "magazine article", "magazinearticle"),
    "PAT": ("pat", "patent"),
    "DATA": ("data", "dataset"),
}
_CODES_BY_NAME = {name: code for code, names in _CODES.items() for name in names}
_SEPARATORS = str.maketrans("-/,", "   ")


def get_reference_type(name: str, publication_types: list[str]) -> str | None:
    """Return the RIS code that `name`, or else a publication type, states other than JOUR.

    Databases call anything a journal article, so that type is the article's default.
    """
    if code := _get_code(name):
        return code
    codes = (_get_code(publication_type) for publication_type in publication_types)
    return next((code for code in codes if code in ("THES", "CHAP", "BOOK", "PAT")), None)


@lru_cache(maxsize=1_000)
def _get_code(name: str) -> str | None:
    return _CODES_BY_NAME.get(" ".join(name.lower().translate(_SEPARATORS).split()))
