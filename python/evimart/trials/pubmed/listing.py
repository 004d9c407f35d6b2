"""Listing every PMID that a query finds, though ESearch returns at most 9,999 at a time."""

from datetime import date
from typing import Any

from evimart.errors import InputError, RunError
from evimart.trials.pubmed.client import Client

MAX_IDS_PER_SEARCH = 9_999
MAX_RESULTS = 200_000
_ALL_PMIDS = (1, 99_999_999)
_NOTICE_FORMATS = {
    "phrasesnotfound": "PubMed does not know {}",
    "quotedphrasesnotfound": "PubMed does not know {}",
    "fieldsnotfound": "PubMed does not know the field {}",
    "phrasesignored": "PubMed ignored {}",
}
_ROUTINE_MESSAGES = ("No items found", "Restrictions achieved")

type Range = tuple[int, int]


def list_pmids(client: Client, query: str) -> tuple[list[int], list[str]]:
    """Return the sorted PMIDs of `query`, and notices of how PubMed changed the query."""
    result = client.search(query, MAX_IDS_PER_SEARCH, {})
    if (count := result["count"]) > MAX_RESULTS:
        raise InputError(
            f"The query finds {count:,} records, and the limit is {MAX_RESULTS:,}. Narrow it."
        )
    pmids = set(result["idlist"])
    if count > len(pmids):
        days = (date(1700, 1, 1).toordinal(), date.today().toordinal() + 1000)
        pmids = _search_range(client, query, days, _ALL_PMIDS)
    if len(pmids) < count:
        raise RunError(f"PubMed counted {count:,} records but listed {len(pmids):,}. Run again.")
    return sorted(pmids), _format_notices(result)


def _format_notices(result: dict[str, Any]) -> list[str]:
    notices = [
        _NOTICE_FORMATS.get(key, "PubMed says: {}").format(value)
        for section in ("errorlist", "warninglist")
        for key, values in result.get(section, {}).items()
        for value in values
        if not str(value).startswith(_ROUTINE_MESSAGES)
    ]
    if notices and (translation := result.get("querytranslation")):
        notices.append(f"PubMed searched for: {translation}")
    return list(dict.fromkeys(notices))


def _search_range(client: Client, query: str, days: Range, pmids: Range) -> set[int]:
    """Bisect the dates of entry, and then the PMIDs, since one day can exceed the limit."""
    first, last = (date.fromordinal(day).strftime("%Y/%m/%d") for day in days)
    term = query if pmids == _ALL_PMIDS else f"({query}) AND {pmids[0]}:{pmids[1]}[uid]"
    dates = {"datetype": "edat", "mindate": first, "maxdate": last}
    result = client.search(term, MAX_IDS_PER_SEARCH, dates)
    if result["count"] <= MAX_IDS_PER_SEARCH:
        return set(result["idlist"])
    if days[0] < days[1]:
        halves = [(half, pmids) for half in _bisect_range(days)]
    elif pmids[1] - pmids[0] >= MAX_IDS_PER_SEARCH:
        halves = [(days, half) for half in _bisect_range(pmids)]
    else:
        raise InputError(
            "PubMed ignores limits added to this query. Check its brackets and quotes."
        )
    return {pmid for half in halves for pmid in _search_range(client, query, *half)}


def _bisect_range(bounds: Range) -> list[Range]:
    middle = sum(bounds) // 2
    return [(bounds[0], middle), (middle + 1, bounds[1])]
