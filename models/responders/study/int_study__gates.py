from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.gates import build_gates_table


def model(dbt: Any, session: Any) -> pa.Table:
    fitted = stages.load_fitted_study(session, dbt.ref("int_study__weights"))
    balance, effects = dbt.ref("int_study__balance"), dbt.ref("int_study__effects")
    estimates = dbt.ref("int_study__estimates")
    return build_gates_table(
        fitted, *(table.to_arrow_table() for table in (balance, effects, estimates))
    )
