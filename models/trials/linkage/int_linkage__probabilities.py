from typing import Any

import numpy as np
import pyarrow as pa

from evimart.nodes.settings import read_settings
from evimart.trials.linkage.pairs import load_pairs
from evimart.trials.linkage.scoring import read_first_pass, score_pairs
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> pa.Table:
    search = read_settings(Search, dbt.ref("search_settings"))
    is_aggregator = search.model == "aggregator"
    features = (
        dbt.ref("int_linkage__aggregator_features")
        if is_aggregator
        else dbt.ref("int_linkage__pair_features")
    )
    pairs = load_pairs(dbt.ref("int_linkage__articles"), features)
    scores = score_pairs(search, pairs, read_first_pass(dbt.ref("int_linkage__first_pass")))
    # In an update, the other pairs are only the context of the new articles' pairs.
    cached = dbt.ref("int_linkage__cached_extracts").select("article").fetchnumpy()["article"]
    return scores.filter(~(np.isin(pairs.a, cached) & np.isin(pairs.b, cached)))
