from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.nodes.settings import build_settings_table
from evimart.runner.archive import check_replacement_allowed
from evimart.trials.saved_search import resolve_search


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    search, kept_keys = resolve_search(request.search, request.output_directory)
    if kept_keys:
        print(f"Kept from the last run: {', '.join(kept_keys)}.")
    if search.simulated:
        check_replacement_allowed(request.output_directory, "trials")
    return build_settings_table(search)
