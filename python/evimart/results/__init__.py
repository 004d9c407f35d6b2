"""Reading published results: ibis tables, charts, the report and exports."""

from evimart.results.facade import Results

__all__ = ["Results"]
