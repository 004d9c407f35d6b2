"""The files of a search, which may be members of zip archives."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from evimart.errors import InputError
from evimart.io.text import MAX_COMPRESSION_RATIO
from evimart.trials.reading.citation import MAX_FILE_BYTES

MAX_ARCHIVE_MEMBERS = 100_000
MAX_ARCHIVE_DEPTH = 3
MIN_ARCHIVE_LIMIT_BYTES = 250_000_000  # below this, any compression ratio is accepted


@dataclass(frozen=True)
class SearchFile:
    """A file, or a member of an archive.

    Attributes:
        path: Where its content can be read. For a member, a temporary file.
        name: Its path as the user knows it. For a member, the archive's path and the member's.
        origin: The file or outermost archive on disk.
        is_named: Whether the user gave this very file, and not its directory or archive.
    """

    path: Path
    name: Path
    origin: Path
    is_named: bool


def expand_archives(file: SearchFile, depth: int = 0) -> Iterator[SearchFile]:
    """Yield `file`, or the members of a zip archive, each valid until the next is yielded."""
    if file.name.suffix.lower() != ".zip":
        yield file
        return
    if depth == MAX_ARCHIVE_DEPTH:
        raise InputError(f"{file.name} is inside {MAX_ARCHIVE_DEPTH} other archives. Unzip it.")
    try:
        with zipfile.ZipFile(file.path) as archive, tempfile.TemporaryDirectory() as directory:
            for member in _list_members(archive, file):
                # A member's own path is never used on disk: it can point outside the directory.
                parts = [part for part in member.filename.split("/") if part not in ("", "..")]
                path = Path(directory) / f"member{PurePosixPath(member.filename).suffix[:12]}"
                with archive.open(member) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
                extracted = SearchFile(path, file.name.joinpath(*parts), file.origin, False)
                yield from expand_archives(extracted, depth + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{file.name} is a damaged zip archive ({error}). Get it again.") from None


def _list_members(archive: zipfile.ZipFile, file: SearchFile) -> list[zipfile.ZipInfo]:
    members = [
        member
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.is_dir()
        and not PurePosixPath(member.filename).name.startswith(".")
        and not member.filename.startswith("__MACOSX/")
    ]
    size_limit = max(MAX_COMPRESSION_RATIO * file.path.stat().st_size, MIN_ARCHIVE_LIMIT_BYTES)
    size_limit = min(size_limit, MAX_FILE_BYTES)
    if len(members) > MAX_ARCHIVE_MEMBERS or sum(m.file_size for m in members) > size_limit:
        raise InputError(
            f"{file.name} holds over {size_limit:,} bytes or {MAX_ARCHIVE_MEMBERS:,} files. "
            "Unzip or split it."
        )
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{file.name} is protected by a password. Unzip it.")
    return members
