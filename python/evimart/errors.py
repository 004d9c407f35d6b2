"""The exceptions of the public API."""

import errno
from collections.abc import Iterable
lazy from difflib import get_close_matches

_MAX_LISTED_NAMES = 20


class EvimartError(Exception):
    """The base class of every exception that evimart raises on purpose."""


class InputError(EvimartError):
    """Invalid input. The message names the file, row or key, and the remedy."""


class RunError(EvimartError):
    """The run failed for a reason other than its input, such as a full disk."""


class RunCancelledError(RunError):
    """The caller cancelled the run."""


def convert_path_error(error: Exception) -> Exception:
    """Return an InputError if `error` is about a path that the user chose, or else `error`."""
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR):
        return InputError(f"{error.filename}: {error.strerror}.")
    return error


def suggest_name(name: str, valid_names: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `valid_names`, or lists the first ones."""
    spellings = {option.casefold(): option for option in valid_names}
    if closest := get_close_matches(name.casefold(), spellings, n=1):
        return f"Did you mean '{spellings[closest[0]]}'?"
    options = list(spellings.values())
    ellipsis = ", ..." if len(options) > _MAX_LISTED_NAMES else ""
    return f"Choose from: {', '.join(options[:_MAX_LISTED_NAMES])}{ellipsis}."
