from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.scoring.fitting import fit_scores
from evimart.responders.scoring.tables import build_scores_table


def model(dbt: Any, session: Any) -> pa.Table:
    fitted = stages.load_fitted_study(session, dbt.ref("int_study__weights"))
    return build_scores_table(fitted, fit_scores(fitted))
