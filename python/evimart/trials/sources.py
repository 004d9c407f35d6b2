"""The paths that a search reads: the user's files, and the download of a PubMed query."""

from pathlib import Path

from evimart.paths import ensure_work_directory
from evimart.trials.search import Search
lazy from evimart.trials.pubmed.download import download_query


def collect_export_paths(search: Search, output_directory: Path) -> list[Path]:
    """Download the query of `search`, if it has one, and return all the paths to read."""
    if not search.query:
        return list(search.files)
    cache_directory = ensure_work_directory(output_directory) / "pubmed"
    return [download_query(search.query, search.email, cache_directory), *search.files]
