from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.influence import build_influence_table


def model(dbt: Any, session: Any) -> pa.Table:
    fitted = stages.load_fitted_study(session, dbt.ref("int_study__weights"))
    return build_influence_table(fitted)
