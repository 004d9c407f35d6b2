from typing import Any

import pyarrow as pa

lazy from evimart.claims.extract import read_extract_settings
lazy from evimart.claims.inputs import prepare_inputs


def model(dbt: Any, session: Any) -> pa.Table:
    return prepare_inputs(session, read_extract_settings(dbt.ref("study_settings")))
