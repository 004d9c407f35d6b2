from typing import Any

import pyarrow as pa

from evimart.demo.literature import write_search
from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.paths import ensure_work_directory
from evimart.trials.cache import RecordCache
from evimart.trials.collection import read_records
from evimart.trials.search import Search
from evimart.trials.sources import collect_export_paths


def model(dbt: Any, session: Any) -> pa.Table:
    request = read_request(dbt.ref("run_request"))
    search = read_settings(Search, dbt.ref("search_settings"))
    directory = request.output_directory
    if not (paths := collect_export_paths(search, directory)):
        paths = [ensure_work_directory(directory) / "simulated search"]
        write_search(paths[0])
    return read_records(
        paths, search.topic_per_file, directory, search.screening, cache=RecordCache(directory)
    )
