from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.tables.risks import build_risks_table


def model(dbt: Any, session: Any) -> pa.Table:
    inputs = stages.StudyInputs(
        dbt.ref("study_settings"),
        dbt.ref("int_study__claims_cohort"),
        dbt.ref("int_study__claims_covariates"),
    )
    prepared = stages.load_patients(inputs, dbt.ref("int_study__patients"))
    fitted = stages.load_fitted_study(
        prepared, dbt.ref("int_study__nuisance"), dbt.ref("int_study__weights")
    )
    return build_risks_table(fitted)
