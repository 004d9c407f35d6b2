"""Saving uploaded files under the output directory."""

import re
from itertools import count
from pathlib import Path

from evimart.io.atomic import replace_atomically
from evimart.paths import ensure_private_directory

_MAX_NAME_BYTES = 200


def save_upload(output_directory: Path, name: str, content: bytes) -> tuple[Path, bool]:
    """Save `content` in uploads/, and return its path and whether the file is new.

    Args:
        name: The browser's name for the file. Different files of one name are numbered.
    """
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).lstrip(".") or "upload"
    name = name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    directory = ensure_private_directory(output_directory / "uploads")
    paths = (directory / (name if number == 1 else f"{number} {name}") for number in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    if path.exists():
        return path, False
    with replace_atomically(path, is_private=True) as temporary_path:
        temporary_path.write_bytes(content)
    return path, True
