from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.tables.cohort import build_patients_table


def model(dbt: Any, session: Any) -> pa.Table:
    patients, _ = stages.load_patients(session, dbt.ref("int_study__description"))
    return build_patients_table(patients)
