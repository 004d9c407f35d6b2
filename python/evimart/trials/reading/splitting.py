"""Splitting a stream of text or bytes into records, within a size limit."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from evimart.errors import InputError
from evimart.io.text import normalize_newlines, read_text_blocks
from evimart.trials.reading.citation import MAX_FILE_BYTES

MAX_RECORD_CHARACTERS = 30_000_000  # a paper with 5,000 authors takes about a tenth of it


def read_text(path: Path) -> Iterator[str]:
    """Yield the decoded text of `path` in blocks, with line feeds as line endings."""
    return normalize_newlines(read_text_blocks(path, MAX_FILE_BYTES))


def split_text(path: Path, start: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """Apply `split_blocks` to the decoded text of `path`."""
    return split_blocks(read_text(path), start, path)


def split_blocks[T: (str, bytes)](
    blocks: Iterable[T], start: re.Pattern[T], path: Path
) -> Iterator[tuple[int, T]]:
    """Split the content before each match of `start`, and yield each chunk with its line number.

    Args:
        blocks: The content, in pieces that may end anywhere.
        start: Matches the start of a record. A leading line feed stays with the chunk before:
            such a pattern is found far sooner than one with `^`.
        path: The file, for error messages.
    """
    remainder = start.pattern[:0]
    newline = "\n" if isinstance(remainder, str) else b"\n"
    line = 1
    for block in blocks:
        content, begin = remainder + block, 0
        for match in start.finditer(content):
            if end := match.start() + match[0].startswith(newline):
                _check_length(end - begin, path, line)
                yield line, content[begin:end]
                line, begin = line + content.count(newline, begin, end), end
        remainder = content[begin:]
        _check_length(len(remainder), path, line)
    yield line, remainder


def _check_length(length: int, path: Path, line: int) -> None:
    if length > MAX_RECORD_CHARACTERS:
        raise InputError(
            f"{path}, line {line}: a record is longer than {MAX_RECORD_CHARACTERS:,} "
            "characters. The file is probably damaged."
        )
