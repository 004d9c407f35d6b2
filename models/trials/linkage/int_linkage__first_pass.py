from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.trials.linkage.baseline import Baseline
from evimart.trials.linkage.pairs import load_pairs
from evimart.trials.linkage.scoring import select_first_pass
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    search = read_settings(Search, dbt.ref("search_settings"))
    if len(dbt.ref("int_linkage__cached_extracts")):  # an update has too few pairs to adapt to
        first_pass = Baseline(session, search, request.output_directory).read_first_pass()
    else:
        pairs = load_pairs(dbt.ref("int_linkage__articles"), dbt.ref("int_linkage__pair_features"))
        first_pass = select_first_pass(search, pairs)
    return pa.table({"first_pass": [first_pass.model_dump_json()]})
