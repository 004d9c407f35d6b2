"""Reading a user's file as text."""

import codecs
import gzip
import math
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from evimart.errors import InputError

BLOCK_BYTES = 8_000_000
MAX_COMPRESSION_RATIO = 100  # of a gzip file; real ones are about 10
MIN_SIZE_LIMIT_BYTES = 250_000_000  # below this, any compression ratio is accepted
UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class NotTextError(InputError):
    """The file is binary."""


def _decode_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Guessing one encoding for a file would let one stray byte garble every accent in it.
codecs.register_error("windows-1252", _decode_as_windows_1252)


def decode(content: bytes, path: Path) -> str:
    """Decode `content`, which came from `path`, as `read_text_blocks` does."""
    return "".join(_decode_blocks(iter([content]), path))


def read_text_blocks(path: Path, max_bytes: float = math.inf) -> Iterator[str]:
    """Yield the text of a file, gzipped or not, in blocks that need not end at a line."""
    return _decode_blocks(read_byte_blocks(path, max_bytes), path)


def _decode_blocks(blocks: Iterator[bytes], path: Path) -> Iterator[str]:
    first_block = next(blocks, b"")
    encoding = "utf-16" if first_block.startswith(UTF16_BOMS) else "utf-8-sig"
    for text in codecs.iterdecode(chain([first_block], blocks), encoding, "windows-1252"):
        if "\0" in text:
            raise NotTextError(f"{path} is not a text file, or is damaged. Save it again as UTF-8.")
        yield text


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def read_byte_blocks(path: Path, max_bytes: float = math.inf) -> Iterator[bytes]:
    """Yield the decompressed content of a file, and raise InputError past `max_bytes`."""
    size = path.stat().st_size
    limit = min(max_bytes, max(MAX_COMPRESSION_RATIO * size, MIN_SIZE_LIMIT_BYTES))
    with gzip.open(path) if is_gzip(path) else path.open("rb") as stream:
        try:
            while block := stream.read(BLOCK_BYTES):
                if max(stream.tell(), size) > limit:
                    raise InputError(f"{path} holds over {limit:,} bytes. Unzip or split it.")
                yield block
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path} is a damaged gzip file ({error}). Get it again.") from None


def normalize_newlines(blocks: Iterable[str]) -> Iterator[str]:
    """Convert CR and CRLF to LF, and remove the byte-order marks of concatenated files."""
    ends_with_return = False
    for block in blocks:
        text = block.removeprefix("\n") if ends_with_return else block
        ends_with_return = block.endswith("\r")
        if "\r" in text:  # far faster than a search for two characters
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        yield text.replace("\ufeff", "")
