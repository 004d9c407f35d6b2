from typing import Any

import pyarrow as pa

from evimart.responders import stages


def model(dbt: Any, session: Any) -> pa.Table:
    weights, outcomes = dbt.ref("int_study__weights"), dbt.ref("int_study__claims_outcomes")
    return stages.run_estimates_stage(session, weights, outcomes)
