"""Passing validated settings between models as a table, so that users' text never meets Jinja."""

import duckdb
import pyarrow as pa
from pydantic import BaseModel


def build_settings_table(settings: BaseModel) -> pa.Table:
    """Serialize `settings` as one row with one JSON column."""
    return pa.table({"settings": [settings.model_dump_json(exclude_unset=True)]})


def read_settings[T: BaseModel](settings_type: type[T], relation: duckdb.DuckDBPyRelation) -> T:
    """Deserialize the row that `build_settings_table` wrote."""
    [(settings,)] = relation.fetchall()
    return settings_type.model_validate_json(settings)
