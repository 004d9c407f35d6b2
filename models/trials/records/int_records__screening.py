from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.trials.screening.matching import INPUT_COLUMNS, import_screening
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    search = read_settings(Search, dbt.ref("search_settings"))
    assignments = dbt.ref("int_records__assignments")
    records = dbt.ref("stg_exports__records")
    if not search.screening:  # only the search's own files can hold decisions
        records = records.filter("screening is not null")
    records = records.join(assignments.select("record_id, article_id"), "record_id")
    return import_screening(
        records.select(*INPUT_COLUMNS).to_arrow_table(), search.screening, request.output_directory
    )
