from typing import Any

import pyarrow as pa

from evimart.responders import stages
from evimart.responders.scoring.groups import build_score_groups_table
from evimart.responders.scoring.tables import read_scores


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
    scores = read_scores(dbt.ref("int_study__scores"), prepared.patients)
    return build_score_groups_table(fitted, scores)
