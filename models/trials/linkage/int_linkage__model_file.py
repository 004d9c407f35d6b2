from typing import Any

import pyarrow as pa

from evimart.nodes.settings import read_settings
from evimart.trials.linkage.model import load_model
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> pa.Table:
    search = read_settings(Search, dbt.ref("search_settings"))
    return pa.table({"model_file": [load_model(search).model_dump_json()]})
