from typing import Any

import pyarrow as pa

from evimart.trials.linkage.gate import predict_trial_probability


def model(dbt: Any, session: Any) -> pa.Table:
    return predict_trial_probability(dbt.ref("int_linkage__gate_cues").to_arrow_table())
