from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.scoring.groups import build_score_curves_table
from evimart.responders.scoring.tables import read_scores


def model(dbt: Any, session: Any) -> pa.Table:
    fitted = stages.load_fitted_study(session, dbt.ref("int_study__weights"))
    scores = read_scores(dbt.ref("int_study__scores"), fitted)
    return build_score_curves_table(fitted, scores)
