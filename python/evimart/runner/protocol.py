"""The messages between the caller's process and the process that runs dbt.

The caller writes one task, as a line of JSON, to the child's standard input. The child writes
events as prefixed lines of JSON. Any other line that it prints is a notice for the user.
"""

import json
from dataclasses import dataclass
from typing import Any

EVENT_PREFIX = "\x1e"  # the ASCII record separator


@dataclass(frozen=True)
class Progress:
    """A model that has started or, if `model_count` is 0, a notice for the user."""

    message: str
    model_index: int = 0
    model_count: int = 0


def send_event(kind: str, **fields: Any) -> None:
    """Write an event of `kind` "progress" or "error" to the caller."""
    print(f"\n{EVENT_PREFIX}{json.dumps({'kind': kind, **fields})}\n", end="", flush=True)
