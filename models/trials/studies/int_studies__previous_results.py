from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.trials.search import Search
from evimart.trials.studies.previous import read_previous_reports


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    search = read_settings(Search, dbt.ref("search_settings"))
    return read_previous_reports(request.output_directory, search.simulated)
