"""Articles as the features see them: numbered in order, and with no registry number in them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials import registry
from evimart.trials.disjoint_sets import DisjointSets

TEXT_COLUMNS = ("title", "abstract", "journal")
LIST_COLUMNS = ("group_authors", "affiliations", "grants", "keywords", "mesh", "substances")
UNMASKED_COLUMNS = (
    "article_id",
    "topic",
    "year",
    "kind",
    "authors",
    "emails",
    "publication_types",
    "acronym",
)
COLUMNS = (*TEXT_COLUMNS, *LIST_COLUMNS, *UNMASKED_COLUMNS, "label", "registry_numbers")
USER_LABEL_BIT = 1 << len(registry.REGISTRIES)

# Training also sees each search without these fields, so that their absence is no clue to a
# search's origin, and the other fields learn to substitute for them.
VARIANTS = {
    "no authors": ("authors", "group_authors", "affiliations", "emails", "grants"),
    "no abstracts": ("abstract", "mesh", "keywords", "substances"),
}


def mask_articles(articles: pa.Table, is_training: bool) -> pa.Table:
    """Add the index `article`, and the labels `trial` and `registries`.

    Two articles with a `trial` are known to differ only if their `registries` bits overlap, since
    one trial can have numbers in two registries. A user's labels count only in training.
    """
    articles = articles.sort_by([("topic", "ascending"), ("article_id", "ascending")])
    columns = {name: articles[name] for name in UNMASKED_COLUMNS}
    columns |= {
        name: _remove_registry_numbers(articles[name].combine_chunks()) for name in TEXT_COLUMNS
    }
    for name in LIST_COLUMNS:
        lists = articles[name].combine_chunks()
        columns[name] = type(lists).from_arrays(
            lists.offsets, _remove_registry_numbers(lists.values)
        )
    columns |= _label_trials(articles, is_training)
    parts = [columns | {"search": columns["topic"], "variant": pa.repeat("", len(articles))}]
    for variant, hidden in VARIANTS.items() if is_training else ():
        empty = {
            name: pa.repeat(
                pa.scalar(None if name in TEXT_COLUMNS else [], columns[name].type), len(articles)
            )
            for name in hidden
        }
        parts.append(parts[0] | empty | {"variant": pa.repeat(variant, len(articles))})
    masked = pa.concat_tables([pa.table(part) for part in parts]).drop_columns("topic")
    names = pc.binary_join_element_wise(masked["variant"], masked["search"].cast("string"), ":")
    topics = names.combine_chunks().dictionary_encode().indices
    return masked.append_column("topic", topics).append_column(
        "article", pa.array(np.arange(len(masked), dtype=np.int32))
    )


def _remove_registry_numbers(texts: pa.Array) -> pa.Array:
    # Python's slower patterns are kept for the texts that could hold a number.
    may_match = pc.match_substring_regex(texts, registry.PREFILTER_PATTERN).fill_null(False)
    masked = [registry.mask_numbers(text) for text in texts.filter(may_match).to_pylist()]
    return pc.replace_with_mask(texts, may_match, pa.array(masked, texts.type))


def _label_trials(articles: pa.Table, is_training: bool) -> dict[str, pa.Array]:
    article_count = len(articles)
    registries = np.zeros(article_count, np.int64)
    first_articles: dict[tuple[str, str], int] = {}
    sets: DisjointSets[int] = DisjointSets()
    rows = articles.select(["topic", "label", "registry_numbers"]).to_pylist()
    labelled = {row["topic"] for row in rows if is_training and row["label"]}
    for article, row in enumerate(rows):
        if row["topic"] in labelled:
            names = {row["label"]: USER_LABEL_BIT} if row["label"] else {}
        else:
            names = {
                number: 1 << registry.REGISTRIES.index(registry.get_registry(number))
                for number in row["registry_numbers"]
            }
        for name, bit in names.items():
            registries[article] |= bit
            sets.merge(article, first_articles.setdefault((row["topic"], name), article))
    trials = np.array(list(map(sets.get_root, range(article_count))), np.int32)
    return {"trial": pa.array(trials), "registries": pa.array(registries)}
