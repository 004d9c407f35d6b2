"""Parsing XML one record at a time.

A damaged record then costs no other. The parser never sees a document's DOCTYPE, so no entity can
be declared, fetched or expanded.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from html import escape, unescape
from itertools import chain
from pathlib import Path

from lxml import etree

from evimart.errors import InputError
from evimart.io.text import UTF16_BOMS, decode, read_byte_blocks
from evimart.trials.reading.citation import MAX_FILE_BYTES, Citation
from evimart.trials.reading.splitting import read_text, split_blocks

type Element = etree._Element

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);|#)(?:\w{1,40};)?")
# Prefixes such as MathML's may be declared on the document's root, which a record lacks.
_NAMESPACE_WRAPPER = (
    '<record xmlns:mml="http://www.w3.org/1998/Math/MathML" '
    'xmlns:xlink="http://www.w3.org/1999/xlink">{}</record>'
)
# Not allowed in XML, yet EndNote writes them when they were pasted from a PDF.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:[0-8BCEF]|1[0-9A-F]);", re.IGNORECASE)


class XmlFile:
    """An XML file whose records go to lxml as bytes, with the encoding that the file declares."""

    def __init__(self, path: Path) -> None:
        self._path = path
        blocks = read_byte_blocks(path, MAX_FILE_BYTES)
        first_block = next(blocks, b"")
        self._blocks: Iterable[bytes] = chain([first_block], blocks)
        if first_block.startswith(UTF16_BOMS):  # records are split on ASCII bytes
            self._blocks = (block.encode() for block in read_text(path))
        match = None if first_block.startswith(BOM_UTF8) else _DECLARED_ENCODING.match(first_block)
        self._encoding = match[1].decode() if match else None
        try:
            self._parser = _build_parser(self._encoding)
        except LookupError:
            raise InputError(
                f"{path} declares the unknown encoding '{self._encoding}'. Save it as UTF-8."
            ) from None

    def split_records(self, start: re.Pattern[bytes]) -> Iterator[tuple[int, bytes, bytes]]:
        """Yield each record's line number, its bytes, and the bytes between it and the next.

        The first item has an empty record, and holds what precedes the first match of `start`.
        """
        for line, chunk in split_blocks(self._blocks, start, self._path):
            if opening := start.match(chunk):
                record, closing, remainder = chunk.partition(b"</%s>" % opening[0][1:-1])
                yield line, record + closing, remainder
            else:
                yield line, b"", chunk

    def read_records(self, tag: str, convert: Callable[[Element], Citation]) -> Iterator[Citation]:
        """Yield a citation for each element `tag`, and for each closing tag that has no opening."""
        for line, record, remainder in self.split_records(re.compile(rb"<%s[\s>]" % tag.encode())):
            if record:
                yield self.parse_record(record, line, convert)
            for _ in range(remainder.count(f"</{tag}>".encode())):
                yield Citation(line + record.count(b"\n"), problem=f"it lacks <{tag}>")

    def parse_record(
        self, record: bytes, line: int, convert: Callable[[Element], Citation]
    ) -> Citation:
        """Return the record's citation, or one that only has a `problem`."""
        try:
            citation = convert(self._parse_element(record))
        except etree.XMLSyntaxError as error:
            reason = re.sub(r",? line \d+(, column \d+)?", "", error.msg).strip()
            citation = Citation(problem=f"not well-formed XML: {reason}")
        citation.line = line
        return citation

    def _parse_element(self, record: bytes) -> Element:
        try:
            return etree.fromstring(record, self._parser)
        except etree.XMLSyntaxError:
            record = record.replace(b"\0", b" ")
            encoding = self._encoding
            text = record.decode(encoding, "replace") if encoding else decode(record, self._path)
            # HTML's entities become their characters, and any other stays as it was written.
            text = _ENTITY.sub(lambda name: escape(unescape(name[0])), _CONTROLS.sub(" ", text))
            return etree.fromstring(_NAMESPACE_WRAPPER.format(text), _build_parser(None))[0]


def _build_parser(encoding: str | None) -> etree.XMLParser:
    return etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


def get_text(element: Element | None) -> str:
    """Return all the text inside `element`, across inline markup."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""  # type: ignore[arg-type]
