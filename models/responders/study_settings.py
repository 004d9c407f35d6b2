from typing import Any

import pyarrow as pa

from evimart.nodes.request import read_request
from evimart.nodes.settings import build_settings_table
from evimart.responders.study import Study
from evimart.runner.archive import check_replacement_allowed
lazy from evimart.demo.claims.study import write_demo_study
lazy from evimart.runner.cohort_cache import CohortCache


def model(dbt: Any, session: Any) -> pa.Table:
    run_request = dbt.ref("run_request")
    request = read_request(run_request)
    if not (request.study or request.study_keys):
        request = request.model_copy(update={"study": write_demo_study(request.output_directory)})
    study = request.load_study(Study)
    if study.simulated:
        check_replacement_allowed(request.output_directory, "responders")
    if run_request.filter("is_cohort_restored").fetchall():
        CohortCache(study, request.output_directory).restore(session)
    return build_settings_table(study)
