from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials.studies.register import build_register


def model(dbt: Any, session: Any) -> pa.Table:
    groups = dbt.ref("int_studies__groups")
    previous = (
        dbt.ref("int_studies__previous_reports").join(groups, "article_id", "left").to_arrow_table()
    )
    summaries = dbt.ref("int_studies__summaries").to_arrow_table()
    return build_register(summaries, previous, pc.max(previous["study_id"]).as_py() or 0)
