from pathlib import Path
from typing import Any

import pyarrow as pa

from evimart.nodes.provenance import build_run_info
from evimart.nodes.request import read_request
from evimart.nodes.settings import read_settings
from evimart.responders.study import Study
lazy from evimart.claims.inputs import list_design_files
lazy from evimart.runner.cohort_cache import CohortCache


def model(dbt: Any, session: Any) -> pa.Table:
    run_request = dbt.ref("run_request")
    output_directory = read_request(run_request).output_directory
    study = read_settings(Study, dbt.ref("study_settings"))
    inputs = [
        study.table,
        study.claims,
        study.score,
        *(list_design_files(study) if study.claims else []),
    ]
    engine = None
    if run_request.filter("is_cohort_restored").fetchall():
        engine = CohortCache(study, output_directory).get_engine()
    paths = [path for path in inputs if isinstance(path, Path)]
    return build_run_info(study, paths, output_directory, engine or "duckdb")
