"""Opening published results."""

from evimart.api.arguments import PathLike, resolve_path
lazy from evimart.results import Results


def open_results(out: PathLike = ".") -> Results:
    """Open a snapshot of the results in the directory `out`.

    Raises:
        InputError: `out` has no results, or has results from a newer evimart.
    """
    return Results(resolve_path(out))
