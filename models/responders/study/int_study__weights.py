from typing import Any

import pyarrow as pa

from evimart.responders import stages


def model(dbt: Any, session: Any) -> pa.Table:
    return stages.run_weights_stage(session, dbt.ref("int_study__nuisance"))
