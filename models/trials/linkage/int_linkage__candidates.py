from typing import Any

import pyarrow as pa

from evimart.trials.linkage.overlaps import build_candidate_pairs


def model(dbt: Any, session: Any) -> pa.Table:
    cached = dbt.ref("int_linkage__cached_extracts").select("article, true as is_cached")
    articles = dbt.ref("int_linkage__articles").join(cached, "article", "left").order("article")
    articles = articles.select("topic, year, is_cached is null as is_new")
    terms = dbt.ref("int_linkage__terms")

    def read_field(field: str) -> pa.ChunkedArray:
        # Arrow sorts lists sooner than DuckDB does.
        return terms.select("article", field).to_arrow_table().sort_by("article")[field]

    return build_candidate_pairs(articles.to_arrow_table(), read_field)
