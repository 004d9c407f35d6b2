"""Clinical evidence as tables in DuckDB, built by dbt. docs/python.md describes this API."""

lazy from evimart.api.check import check_study, preview_cohort
lazy from evimart.api.results import open_results
lazy from evimart.api.scores import score_patients, validate_score
lazy from evimart.api.search import group_articles
lazy from evimart.api.study import run_study
lazy from evimart.errors import EvimartError, InputError, RunCancelledError, RunError
lazy from evimart.paths import PROJECT_DIRECTORY as DBT_PACKAGE_DIRECTORY
lazy from evimart.results import Results
lazy from evimart.results.review import Review
lazy from evimart.runner.protocol import Progress

__all__ = [
    "DBT_PACKAGE_DIRECTORY",
    "EvimartError",
    "InputError",
    "Progress",
    "Results",
    "Review",
    "RunCancelledError",
    "RunError",
    "check_study",
    "group_articles",
    "open_results",
    "preview_cohort",
    "run_study",
    "score_patients",
    "validate_score",
]
