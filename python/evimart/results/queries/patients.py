"""Patient rows, and the quality of the source data."""

import pandas as pd
from ibis import _

from evimart.results.rows import Row, fetch_frame, fetch_rows
from evimart.results.snapshot import Snapshot


def find_patient(results: Snapshot, patient_id: str | None = None, index: int = 0) -> Row | None:
    """Return the cohort's row with `patient_id` or, without one, its row at `index`."""
    cohort = results.get_table("responders.cohort")
    if patient_id:
        return next(iter(fetch_rows(cohort.filter(_.patient_id == patient_id))), None)
    return next(iter(fetch_rows(cohort.order_by("patient_id").limit(1, offset=index))), None)


def fetch_timeline(results: Snapshot, patient_id: str) -> pd.DataFrame:
    events = results.get_table("responders.patient_timeline").filter(_.patient_id == patient_id)
    start, end = _.start_date.cast("string"), _.end_date.cast("string")
    dates = (_.end_date > _.start_date).ifelse(start + " to " + end, start)
    return fetch_frame(events.mutate(dates=dates).order_by("start_day", "kind", "drug"))


def fetch_row_totals(results: Snapshot) -> list[Row]:
    """Fetch the number of rows read and used for each kind of claim."""
    totals = (
        results.get_table("responders.data_quality")
        .group_by("content")
        .aggregate(
            read_count=_.row_count.sum(where=_.status == "read"),
            used_count=_.row_count.sum(where=_.status == "used").fill_null(0),
        )
    )
    return fetch_rows(totals.filter(_.read_count > 0).order_by(_.read_count.desc()))


def fetch_quality_findings(results: Snapshot) -> list[Row]:
    findings = results.get_table("responders.data_quality").filter(
        _.status.notin(["read", "used"]), _.row_count > 0
    )
    return fetch_rows(findings.order_by(_.status.desc(), _.row_count.desc()))


def fetch_unmatched_drugs(results: Snapshot, limit: int = 100) -> list[Row]:
    drugs = results.get_table("responders.unmatched_drugs")
    return fetch_rows(drugs.order_by(_.row_count.desc()).limit(limit))
