"""Resolving the ids in decisions.csv to the articles of a search."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials import registry
from evimart.trials.arrow_tables import select_rows
from evimart.trials.duplicates.identity import select_preferred_identifiers
from evimart.trials.identifiers import SCIENTIFIC_NOTATION, expand_scientific_notation, find_doi

ID_COLUMNS = ("identifiers", "pmid", "doi")
# A spreadsheet may add thousands separators or decimals.
_PMID = re.compile(
    r"'?(?:pmid\W*|\S*pubmed\S*/)?(\d{1,3}(?:[,.'\u2019\s]\d{3})+|\d+)(?:[.,]0{1,2}|/)?", re.I
)


@lru_cache(maxsize=100_000)  # every action reads all of decisions.csv
def parse_identifier(text: str) -> str:
    """Normalise an article id, or a bare PMID, DOI or registry number, or a URL of one."""
    if match := _PMID.fullmatch(text):
        return f"pmid:{int(re.sub(r'\D', '', match[1]))}"
    if pmid := expand_scientific_notation(text):
        return f"pmid:{pmid}"
    if text.startswith("id:"):
        return text
    if doi := find_doi(text):
        return f"doi:{doi}"
    if text.lower().startswith(("citation:", "record:")):
        return text.lower()
    return f"registry:{number}" if (number := registry.normalize_number(text)) else text


def is_rounded_pmid(text: str) -> bool:
    """Return whether `text` is a number such as 3.31E+07, which has lost its last digits."""
    return bool(SCIENTIFIC_NOTATION.fullmatch(text)) and not expand_scientific_notation(text)


class ArticleIndex:
    """The articles that have any of some identifiers.

    Attributes:
        shared_names: The PMIDs and DOIs among those that several articles have. They name none.
    """

    def __init__(self, articles: pa.Table, names: Iterable[str]) -> None:
        """Index the articles that `names` mention.

        Args:
            articles: `ID_COLUMNS`. An article's `identifiers` start with its id.
            names: The identifiers that will be looked up.
        """
        lists, names = articles["identifiers"].combine_chunks(), set(names)
        flat = lists.flatten()
        is_named = pc.is_in(flat, pa.array(list(names), flat.type))
        owners = pc.list_element(lists.take(pc.list_parent_indices(lists).filter(is_named)), 0)
        self._ids = dict(zip(flat.filter(is_named).to_pylist(), owners.to_pylist(), strict=True))
        self.shared_names: set[str] = set()
        for scheme in ("pmid", "doi"):
            prefix = f"{scheme}:"
            absent = [
                n.removeprefix(prefix) for n in names - self._ids.keys() if n.startswith(prefix)
            ]
            values = select_rows(articles.select([scheme]), scheme, absent)[scheme].to_pylist()
            self.shared_names.update(prefix + value for value in values)

    def find_article(self, names: Sequence[str]) -> str | None:
        """Return the article that has one of `names`, unless its PMID shows it to be another."""
        pmids = {name for name in names if name.startswith("pmid:")}
        if names[0] in self.shared_names:
            names = select_preferred_identifiers(names)
        for article_id in filter(None, map(self._ids.get, names)):
            if not pmids or article_id in pmids or not article_id.startswith("pmid:"):
                return article_id
        return None
