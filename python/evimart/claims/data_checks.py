"""The checks on a study's data that the study key `skip_checks` can turn off."""

from typing import Literal

ClaimsCheck = Literal[
    "ignored_data", "patient_ids", "complete_tables", "readable_codes", "death_dates", "exact_dates"
]
TableCheck = Literal[
    "repeated_patients",
    "clusters",
    "weighted_rows",
    "follow_up_times",
    "numeric_codes",
    "outcome_units",
]
CheckName = Literal[ClaimsCheck, TableCheck]


def format_skip_hint(check: CheckName) -> str:
    """Return the sentence that ends the message of a failed `check`."""
    return f"If the data are right as they are, set `skip_checks: [{check}]`."
