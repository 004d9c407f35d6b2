from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.trials.linkage.baseline import Baseline
from evimart.trials.linkage.scoring import read_first_pass
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    search = read_settings(Search, dbt.ref("search_settings"))
    baseline = Baseline(session, search, request.output_directory)
    articles, cached = dbt.ref("int_linkage__articles"), dbt.ref("int_linkage__cached_extracts")
    if len(cached):
        return pa.table({"changed_articles": [baseline.count_changes(articles, cached)]})
    baseline.replace(
        articles,
        dbt.ref("int_linkage__extracts"),
        dbt.ref("int_linkage__explained_pairs"),
        read_first_pass(dbt.ref("int_linkage__first_pass")),
    )
    return pa.table({"changed_articles": [0]})
