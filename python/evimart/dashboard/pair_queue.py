"""Working through a queue of article pairs, which the Review and Duplicates pages share."""

import streamlit as st

from evimart import Results
from evimart.results.queries.search import fetch_queue
from evimart.results.rows import Row

type Pair = tuple[str, str]


def get_next_entry(results: Results, table: str, decided: set[frozenset[str]]) -> Row | None:
    """Return the first row of the queue `table` that is not `decided`. Skipped rows come last."""
    skipped: list[Pair] = st.session_state.setdefault(f"skipped {table}", [])
    skip_order = {pair: index for index, pair in enumerate(skipped)}
    entries = fetch_queue(results, len(skipped) + len(decided) + 1, table)
    entries = [entry for entry in entries if frozenset(get_pair(entry)) not in decided]
    return min(entries, key=lambda entry: skip_order.get(get_pair(entry), -1), default=None)


def get_pair(entry: Row) -> Pair:
    return entry.article_id_a, entry.article_id_b


def skip_pair(table: str, pair: Pair) -> None:
    st.session_state.setdefault(f"skipped {table}", []).append(pair)
