"""Changing the values of a YAML file in place, so that its comments and layout stay.

A round-trip library attaches a comment to the entry above it, and so loses the next section's
heading with a deleted entry. Here only the source text of the changed nodes is replaced.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from evimart.io.settings import parse_settings


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class _TextDumper(yaml.SafeDumper):
    """Quote only the text that `parse_settings` would misread. It takes `no` and `1.0` as text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: Any) -> bool:
        return True


_TextDumper.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^(null|~|)$"), None)


def format_yaml(values: dict[str, Any]) -> str:
    """Format a mapping of text, lists and mappings, with a line for each key."""
    return "".join(_format_entry(key, value, 0) for key, value in values.items())


def update_yaml(text: str, values: dict[str, Any]) -> str:
    """Return the valid settings `text`, changed as little as possible to hold `values`."""
    text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    root = yaml.compose(text, yaml.BaseLoader)
    if root is None or not _is_block(root):
        return format_yaml(values)
    edits = _Editor(text).edit_mapping(root, parse_settings(text, "The file"), values)
    # From the end, so that earlier positions hold. Edits at one position keep their order.
    for edit in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


class _Editor:
    """List the edits of `text` that turn a node's `old` value into a `new` one."""

    def __init__(self, text: str) -> None:
        self._text = text

    def edit_mapping(self, node: yaml.Node, old: dict, new: dict) -> Iterator[_Edit]:
        for (key, child), (name, value) in zip(node.value, old.items(), strict=True):
            if name in new:
                yield from self._edit_value(child, value, new[name], key.end_mark.index, ": ")
            else:
                yield _Edit(self._find_line_start(key), self._find_line_end(child), "")
        end, indent = self._find_line_end(node), node.start_mark.column
        yield from (_Edit(end, end, _format_entry(k, new[k], indent)) for k in new if k not in old)

    def _edit_sequence(self, node: yaml.Node, old: list, new: list) -> Iterator[_Edit]:
        if len(new) < len(old):
            pending = list(new)
            for child, value in zip(node.value, old, strict=True):
                if pending[:1] == [value]:
                    pending.pop(0)
                else:
                    yield _Edit(self._find_line_start(child), self._find_line_end(child), "")
        else:
            for child, value, new_value in zip(node.value, old, new, strict=False):
                yield from self._edit_value(child, value, new_value, child.start_mark.index, "")
            pending = new[len(old) :]
        end, indent = self._find_line_end(node), " " * node.start_mark.column
        yield from (_Edit(end, end, f"{indent}- {_format_flow(value)}\n") for value in pending)

    def _edit_value(
        self, node: yaml.Node, old: Any, new: Any, start: int, prefix: str
    ) -> Iterator[_Edit]:
        """Edit a block entry by entry. Replace anything else from `start`, after `prefix`."""
        if old == new:
            return
        is_editable = _is_block(node) and new and type(new) is type(old)
        # In a sequence, a mapping's first key shares its line with the dash.
        if is_editable and isinstance(new, dict) and (prefix or next(iter(old)) in new):
            yield from self.edit_mapping(node, old, new)
        elif is_editable and isinstance(new, list) and prefix and self._has_item_lines(node):
            yield from self._edit_sequence(node, old, new)
        else:
            # An empty item has no space after its dash.
            prefix = prefix or " " * (self._text[start - 1] == "-")
            yield _Edit(start, max(start, self._find_end(node)), prefix + _format_flow(new))

    def _has_item_lines(self, node: yaml.Node) -> bool:
        """Return whether each item of a sequence starts on the line of its dash."""
        starts = (self._text[self._find_line_start(c) : c.start_mark.index] for c in node.value)
        return all(start.strip() == "-" for start in starts)

    def _find_end(self, node: yaml.Node) -> int:
        """Find the end of the last value in `node`. A block's own end lies past any comments."""
        while _is_block(node):
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        return len(self._text[: node.end_mark.index].rstrip())

    def _find_line_start(self, node: yaml.Node) -> int:
        return self._text.rfind("\n", 0, node.start_mark.index) + 1

    def _find_line_end(self, node: yaml.Node) -> int:
        return self._text.index("\n", self._find_end(node)) + 1


def _is_block(node: yaml.Node | None) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _format_entry(key: str, value: Any, indent: int) -> str:
    """Format a key and its value on one line, or a list of mappings with a line for each."""
    start = f"{' ' * indent}{_format_flow(key)}:"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "\n".join([start, *(f"{' ' * indent}  - {_format_flow(v)}" for v in value), ""])
    return f"{start} {_format_flow(value)}\n"


def _format_flow(value: Any) -> str:
    options = {"default_flow_style": True, "sort_keys": False, "allow_unicode": True}
    return yaml.dump([value], Dumper=_TextDumper, width=2**30, **options)[1:-2]  # type: ignore[call-overload]
