from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.scoring.tables import read_scores
from evimart.responders.scoring.validation import build_validation_table


def model(dbt: Any, session: Any) -> pa.Table:
    fitted = stages.load_fitted_study(session, dbt.ref("int_study__weights"))
    scores = read_scores(dbt.ref("int_study__scores"), fitted)
    gates, groups = dbt.ref("int_study__gates"), dbt.ref("int_study__score_groups")
    return build_validation_table(fitted, scores, gates.to_arrow_table(), groups.to_arrow_table())
