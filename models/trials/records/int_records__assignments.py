from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.trials.duplicates.articles import assign_articles
from evimart.trials.duplicates.profile import COLUMNS
from evimart.trials.review.decisions import read_duplicate_decisions


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    records = dbt.ref("stg_exports__records").filter("status = 'read' and record_id is not null")
    return assign_articles(
        records.select(*COLUMNS).to_arrow_table(),
        read_duplicate_decisions(request.output_directory),
    )
