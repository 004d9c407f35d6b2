from typing import Any

import pyarrow as pa

from evimart.responders import stages


def model(dbt: Any, session: Any) -> pa.Table:
    inputs = stages.StudyInputs(
        dbt.ref("study_settings"),
        dbt.ref("int_study__claims_cohort"),
        dbt.ref("int_study__claims_covariates"),
    )
    return stages.run_description_stage(inputs)
