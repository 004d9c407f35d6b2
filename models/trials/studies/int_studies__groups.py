from typing import Any

import pyarrow as pa

from evimart.nodes.settings import read_settings
from evimart.trials.linkage.model import get_threshold
from evimart.trials.search import Search
from evimart.trials.studies.grouping import PAIR_COLUMNS, build_groups
from evimart.trials.studies.rules import Article


def model(dbt: Any, session: Any) -> pa.Table:
    search = read_settings(Search, dbt.ref("search_settings"))
    return build_groups(
        dbt.ref("int_studies__articles").select(*Article._fields).to_arrow_table(),
        dbt.ref("trials_pairs").select(*PAIR_COLUMNS).to_arrow_table(),
        dbt.ref("int_studies__decisions").to_arrow_table(),
        get_threshold(search),
    )
