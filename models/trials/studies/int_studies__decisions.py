from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.trials.review.article_ids import ID_COLUMNS
from evimart.trials.review.decisions import read_decisions


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    articles = dbt.ref("int_records__articles").select(*ID_COLUMNS).to_arrow_table()
    return read_decisions(request.output_directory, articles)
