"""Splink as a peer for `benchmarks.linkage`, given the same labels and folds."""

import logging
import re
from collections import Counter
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink import comparison_library as comparisons

from evimart.trials.names import parse_authors

SHARED_ITEMS = {
    "authors": [5, 3, 2, 1],
    "acronyms": [3, 2, 1],
    "title_words": [8, 5, 3, 2, 1],
    "rare_words": [12, 6, 3, 1],
}
MATCH_WEIGHTS = np.arange(-14, 24, 1.0)  # the thresholds to choose from


def _build_table(records: list[dict[str, Any]]) -> pd.DataFrame:
    """Splink compares columns, so it gets tidy names, and words uncommon in their search."""
    texts = [f"{r['title']} {r.get('abstract', '')}" for r in records]
    words = [set(re.findall(r"\w{4,}", text.lower())) for text in texts]
    article_counts = Counter(
        (r["search"], w) for r, own in zip(records, words, strict=True) for w in own
    )
    rows = []
    for number, (record, text, own) in enumerate(zip(records, texts, words, strict=True)):
        search = record["search"]
        people, _ = parse_authors(record.get("authors", []))
        title = re.findall(r"\w{4,}", record["title"].lower())
        lists = {
            "authors": {
                re.sub(r"(,? .).*", r"\1", name.lower()).replace(",", "") for name in people
            },
            "acronyms": {
                w
                for w in re.findall(r"\b[A-Z]{3,}\b", text)
                if article_counts[search, w.lower()] <= 20
            },
            "title_words": {word for word in title if article_counts[search, word] <= 50},
            "rare_words": {word for word in own if article_counts[search, word] <= 10},
        }
        rows.append(
            {
                name: [crc32(item.encode()) for item in items] or None
                for name, items in lists.items()
            }
            | {"unique_id": number, "search": search, "trial": f"{search} {record['trial']}"}
            | {"year": int(record["year"][:4]) if record.get("year", "")[:4].isdigit() else None}
        )
    return pd.DataFrame(rows)


def predict_match_weights(records: list[dict[str, Any]], folds: np.ndarray) -> pd.DataFrame:
    """Score the pairs that share anything (a, b, weight) with the other folds' model."""
    table, parts = _build_table(records), []
    years = [{"sql_condition": f"abs(year_l - year_r) <= {gap}"} for gap in (1, 3, 6)]
    unknown = {"sql_condition": "year_l is null or year_r is null", "is_null_level": True}
    settings = SettingsCreator(
        link_type="dedupe_only",
        blocking_rules_to_generate_predictions=[
            block_on("search", name, arrays_to_explode=[name]) for name in SHARED_ITEMS
        ],
        comparisons=[
            *(comparisons.ArrayIntersectAtSizes(name, at) for name, at in SHARED_ITEMS.items()),
            comparisons.CustomComparison([unknown, *years, {"sql_condition": "else"}], "year"),
        ],
        probability_two_random_records_match=0.01,
        retain_matching_columns=False,
    )
    for fold in np.unique(folds):
        linker = Linker(DuckDBAPI().register(table[folds != fold]), settings, logging.ERROR)
        linker.training.estimate_u_using_random_sampling(max_pairs=1e5, seed=1)
        linker.training.estimate_m_from_label_column("trial")
        fitted = linker.misc.save_model_to_json()
        held_out = Linker(DuckDBAPI().register(table[folds == fold]), fitted, logging.ERROR)
        result = held_out.inference.predict().as_duckdbpyrelation()
        parts.append(
            result.select("unique_id_l as a, unique_id_r as b, match_weight as weight").df()
        )
    return pd.concat(parts, ignore_index=True)


def find_components(pairs: pd.DataFrame, size: int, threshold: float) -> np.ndarray:
    """Cluster as Splink does: the connected components of the pairs that reach a threshold."""
    links = pairs[pairs["weight"] >= threshold]
    graph = sparse.coo_array((np.ones(len(links)), (links["a"], links["b"])), (size, size))
    return connected_components(graph, directed=False)[1]
