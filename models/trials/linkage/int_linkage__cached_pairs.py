from typing import Any

import duckdb

from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.trials.linkage.baseline import Baseline
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> duckdb.DuckDBPyRelation:
    request = read_request(dbt.ref("run_request"))
    search = read_settings(Search, dbt.ref("search_settings"))
    baseline = Baseline(session, search, request.output_directory)
    return baseline.select_pairs(
        dbt.ref("int_linkage__articles"), dbt.ref("int_linkage__cached_extracts")
    )
