"""Names of a design's drugs that it doesn't list, under which their fills would be missed.

drug_synonyms.csv was written by a language model, so a name in it can stop a run but never matches.
"""

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path

from evimart.claims.table_builder import TableBuilder


def add_unlisted_names(tables: TableBuilder) -> None:
    """Add the missing synonyms of each list that selects patients or events by a drug's name."""
    names: dict[int, set[str]] = defaultdict(set)
    for row in tables.rows["terms"]:
        if row["term_kind"] == "name":
            names[row["list_key"]].add(row["term"].casefold())
    # A design may give a combination product to another study drug, or ignore it.
    study_names = {name for row in tables.rows["drugs"] for name in names[row["drug_key"]]}
    study_names |= {
        row["phrase"].casefold() for row in tables.rows["phrases"] if row["role"] == "ignored_name"
    }
    for row in tables.rows["lists"]:
        key, role = row["list_key"], row["role"]
        if role in ("drug", "diagnosis", "criterion", "outcome"):
            synonyms = set().union(*(_load_synonyms().get(name, ()) for name in names[key]))
            unlisted = synonyms - (study_names if role == "drug" else names[key])
            tables.add_tuples("unlisted_names", ((key, name) for name in sorted(unlisted)))


@cache
def _load_synonyms() -> dict[str, list[str]]:
    """Return all the names of an ingredient, by each of its generic names."""
    rows = csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines())
    return {
        name: f"{row['generic_names']} {row['brand_names']}".split()
        for row in rows
        for name in row["generic_names"].split()
    }
