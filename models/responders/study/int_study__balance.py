from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.tables.cohort import build_balance_table


def model(dbt: Any, session: Any) -> pa.Table:
    fitted = stages.load_fitted_study(session, dbt.ref("int_study__weights"))
    return build_balance_table(fitted)
