from pathlib import Path
from typing import Any

import pyarrow as pa

from evimart.nodes.provenance import build_run_info
from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.trials.linkage.model import get_model_path, get_threshold
from evimart.trials.review.decisions_file import get_decisions_path
from evimart.trials.saved_search import serialize_search
from evimart.trials.search import Search


def model(dbt: Any, session: Any) -> pa.Table:
    search = read_settings(Search, dbt.ref("search_settings"))
    request = read_request(dbt.ref("run_request"))
    files = dbt.ref("stg_exports__records").filter("record_id is null and status = 'read'")
    origins = files.select("origin").distinct().order("origin").fetchall()
    inputs = [*(Path(origin) for (origin,) in origins), *search.screening]
    inputs += [get_model_path(search), get_decisions_path(request.output_directory)]
    effective = search.model_copy(update={"threshold": get_threshold(search)})
    run_info = build_run_info(effective, filter(Path.exists, inputs), request.output_directory)
    [(changed_count,)] = dbt.ref("int_linkage__baseline").fetchall()
    rows = [
        ("run", "articles_changed_since_full_run", str(changed_count)),
        ("saved", "search", serialize_search(search, request.output_directory)),
    ]
    return pa.concat_tables([run_info, pa.table(list(zip(*rows, strict=True)), run_info.schema)])
