from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.trials.linkage.masking import COLUMNS, mask_articles


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    articles = dbt.ref("int_records__articles").select(*COLUMNS).to_arrow_table()
    return mask_articles(articles, is_training=bool(request.training))
