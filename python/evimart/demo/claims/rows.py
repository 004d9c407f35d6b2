"""Claim rows as arrays of integers, and as Arrow columns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from evimart.demo.claims.patients import Patients

Rows = dict[str, np.ndarray]
"""Columns of one length. `patient` is an index into the patients; `day` counts from the index."""


def build_rows(patient: np.ndarray, **columns: np.ndarray | int) -> Rows:
    """Build rows for the indexes in `patient`, broadcasting scalar columns."""
    return {
        name: np.broadcast_to(values, patient.shape).astype(np.int32)
        for name, values in {"patient": patient, **columns}.items()
    }


def concatenate_rows(parts: Sequence[Rows]) -> Rows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def take_rows(table: Rows, selection: np.ndarray) -> Rows:
    return {name: values[selection] for name, values in table.items()}


def repeat_indexes(counts: np.ndarray) -> np.ndarray:
    """Repeat each index of `counts` as many times as its count."""
    return np.repeat(np.arange(len(counts)), counts)


def filter_and_duplicate(
    rng: np.random.Generator, patients: Patients, table: Rows, unique_rows: range = range(0)
) -> Rows:
    """Keep the rows within each patient's data, sorted, and duplicate one in a hundred.

    Args:
        unique_rows: The indexes of rows that are never duplicated.
    """
    patient, day = table["patient"], table["day"]
    kept = np.flatnonzero(
        (day >= patients.first_day[patient]) & (day <= patients.last_day[patient])
    )
    repeated = kept[rng.random(len(kept)) < 0.01]
    kept = np.concatenate([kept, np.setdiff1d(repeated, unique_rows)])
    return take_rows(
        table, kept[np.argsort(patient[kept].astype(np.int64) * 4096 + day[kept], stable=True)]
    )


def build_dates(patients: Patients, patient: np.ndarray, day: np.ndarray) -> pa.Array:
    return pa.array((patients.index_date[patient] + day).astype(np.int32), pa.date32())


def encode_text(indexes: np.ndarray, values: Sequence[str] | pa.Array) -> pa.DictionaryArray:
    """Build a dictionary-encoded text column. A negative index is null."""
    indices = pa.array(indexes.astype(np.int32, copy=False), mask=indexes < 0)
    return pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))
