"""Carrying a search's files and settings from one run to the next, through `trials.run_info`."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evimart.errors import InputError
from evimart.io.results_file import connect_results
from evimart.io.settings import check_settings
from evimart.nodes.provenance import list_files
from evimart.paths import get_results_path
from evimart.trials.search import SIMULATED_URL_PREFIX, Search, SearchRequest

_HEAD_BYTES = 20_000  # holds the first record
# New files or a new query replace all of these together.
_SOURCE_KEYS = ("files", "query", "simulated", "topic_per_file")
# Results of version 0.2.0 record the threshold in force, whether or not it was chosen.
_VERSION_0_2_DEFAULT_THRESHOLDS = {"default": "0.28", "aggregator": "0.5"}


def resolve_search(given: object, output_directory: Path) -> tuple[Search, list[str]]:
    """Return the settings of a run, and the keys among them that come from the last run.

    Args:
        given: The search keys. With None, or with nothing to read, the search is the demo.
        output_directory: Where the last run's results are, if there are any.
    """
    request = check_settings(SearchRequest, given or {}, "the search")
    keys = request.model_dump(exclude_unset=True, exclude={"add_files", "reset"})
    if not request.files:
        keys.pop("files", None)
    saved = {} if given is None else _read_saved_keys(output_directory)
    if request.reset:
        saved = {key: value for key, value in saved.items() if key in _SOURCE_KEYS}
    if not (request.is_demo or request.add_files):
        saved = {key: value for key, value in saved.items() if key not in _SOURCE_KEYS}
    saved = {key: value for key, value in saved.items() if key not in keys}
    kept = _map_paths(saved, lambda locations: _locate_path(locations, output_directory))
    keys |= kept
    if request.add_files:
        keys["simulated"] = request.simulated  # the added files may be real
        keys["files"] = list(dict.fromkeys([*keys.get("files", ()), *request.add_files]))
    search = check_settings(Search, keys, "the search")
    if search.is_demo:
        return search.model_copy(update={"simulated": True}), []
    kept_keys = [key for key in kept if getattr(search, key) != getattr(Search(), key)]
    if not search.query and _are_simulated(list_files(search.files)):
        search = search.model_copy(update={"simulated": True})
    return search, kept_keys


def _are_simulated(files: list[Path]) -> bool:
    """Return whether there are `files`, and `evimart simulate` wrote each."""

    def has_marker(path: Path) -> bool:
        with path.open("rb") as file:
            return SIMULATED_URL_PREFIX.encode() in file.read(_HEAD_BYTES)

    return bool(files) and all(map(has_marker, files))


def serialize_search(search: Search, output_directory: Path) -> str:
    """Return the keys that were set as JSON, each path both relative and absolute.

    The relative path holds if a review's directory is moved whole, the absolute one if only the
    results are.
    """
    keys = {} if search.is_demo else search.model_dump(exclude_unset=True)
    locations = _map_paths(keys, lambda path: [os.path.relpath(path, output_directory), str(path)])
    return json.dumps(locations)


def _map_paths(keys: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    converted: dict[str, Any] = {
        key: list(map(convert, keys[key])) for key in ("files", "screening") if key in keys
    }
    if keys.get("model", "default") not in ("default", "aggregator"):
        converted["model"] = convert(keys["model"])
    return keys | converted


def _locate_path(locations: list[str], output_directory: Path) -> Path:
    for location in locations:
        if (path := (output_directory / location).resolve()).exists():
            return path
    raise InputError(
        f"{locations[-1]}, which the last run read, no longer exists. Restore it, or give the "
        "search's files again with --reset."
    )


def _read_saved_keys(output_directory: Path) -> dict[str, Any]:
    if not get_results_path(output_directory).exists():
        return {}
    with connect_results(output_directory) as connection:
        has_search = connection.execute(
            "from duckdb_tables() where schema_name = 'trials' and table_name = 'run_info'"
        ).fetchall()
        if not has_search:
            return {}
        rows = connection.execute("select kind, name, value from trials.run_info").fetchall()
    if saved := next((value for kind, _, value in rows if kind == "saved"), None):
        return json.loads(saved)
    return _convert_version_0_2({name: value for kind, name, value in rows if kind == "setting"})


def _convert_version_0_2(settings: dict[str, Any]) -> dict[str, Any]:
    keys = settings | {"files": json.loads(settings["files"])}
    if not (keys["files"] or keys["query"]):
        return {}
    if keys["threshold"] == _VERSION_0_2_DEFAULT_THRESHOLDS.get(keys["model"]):
        del keys["threshold"]
    return _map_paths(keys, lambda path: [path])
