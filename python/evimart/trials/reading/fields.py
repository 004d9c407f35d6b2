"""A record as values by tag or column name, and its mapping to a citation."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from evimart.trials.reading.citation import Citation
from evimart.trials.reading.splitting import split_text

type TagsByField = Mapping[str, Sequence[str]]


class Fields:
    """A record's non-empty values by tag."""

    def __init__(self, values: Iterable[tuple[str, str | None]]) -> None:
        self._values: dict[str, list[str]] = defaultdict(list)
        for tag, value in values:
            if value:
                self._values[tag].append(value)

    def get_all(self, *tags: str) -> list[str]:
        """Return the values of every one of `tags`."""
        values: list[str] = []
        for tag in tags:
            if tag in self._values:
                values += self._values[tag]
        return values

    def get_preferred(self, *tags: str) -> list[str]:
        """Return the values of the first of `tags` that has any."""
        for tag in tags:
            if tag in self._values:
                return self._values[tag]
        return []

    def get_first(self, *tags: str) -> str:
        return values[0] if (values := self.get_preferred(*tags)) else ""

    def get_lines(self, *tags: str) -> list[str]:
        """Return each line of the values: EndNote lists several under one tag, a line each."""
        return "\n".join(values).split("\n") if (values := self.get_all(*tags)) else []

    def get_page_range(self, first_tags: Sequence[str], last_tags: Sequence[str]) -> str:
        """Join the first and the last page, unless the first is a range already."""
        first, last = self.get_first(*first_tags), self.get_first(*last_tags)
        return f"{first}-{last}" if first and last and "-" not in first else first or last

    def build_citation(self, text_tags: TagsByField, list_tags: TagsByField) -> Citation:
        """Copy values to the fields of a new citation.

        Args:
            text_tags: For each text field of `Citation`, its tags in order of preference.
            list_tags: For each list field, the tags whose semicolon-separated values it takes.
        """
        citation = Citation()
        for name, tags in text_tags.items():
            setattr(citation, name, self.get_first(*tags))
        for name, tags in list_tags.items():
            items = [item for value in self.get_all(*tags) for item in value.split(";")]
            setattr(citation, name, items)
        return citation


def parse_tags(text: str, tag: re.Pattern[str]) -> list[tuple[str, str]]:
    """Return each tag in `text` with its value, which runs on to the next match of `tag`."""
    parts = tag.split("\n" + text)
    return list(zip(map(str.upper, parts[1::2]), map(str.strip, parts[2::2]), strict=True))


def read_tagged(
    path: Path,
    start: re.Pattern[str],
    tag: re.Pattern[str],
    convert: Callable[[Fields], Citation],
    title_tag: str,
) -> Iterator[Citation]:
    """Read a format whose lines start with a tag.

    Args:
        path: The file.
        start: Matches the first line of a record.
        tag: Matches a line feed and a tag, and captures the tag.
        convert: Maps a record's values to a citation.
        title_tag: The tag of the title. Its repetition shows records that have run together.
    """
    for line, chunk in split_text(path, start):
        fields = Fields(values := parse_tags(chunk.replace("\u00a0", " "), tag))
        titles = fields.get_all(title_tag)
        if titles or (values and start.match("\n" + chunk)):
            citation = convert(fields)
            citation.line = line
            if len(titles) > 1:
                citation.problem = describe_repeated_titles(len(titles))
            yield citation


def describe_repeated_titles(title_count: int) -> str:
    return f"it has {title_count} titles, and may be records that have run together"
