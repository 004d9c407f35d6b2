"""Inputs for the values of a design file, which they change in place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from evimart.dashboard import ui
from evimart.io.names import normalize_name

type Expander = Callable[[Any], Any]


@dataclass
class DesignNode:
    """A position in a parsed design, which need not exist until it is set.

    A value is written only when its input changes, so keys that have no input are kept.

    Args:
        parent: The enclosing node or, for the root, the design itself.
        key: A key or an index in `parent`.
        scope: A prefix that makes the keys of this node's widgets unique.
        expand: Converts a shorthand, such as a code set's name, to the form that has inputs.
    """

    parent: DesignNode | dict[str, Any]
    key: str | int
    scope: str
    expand: Expander = lambda value: value

    def get_child(self, key: str | int, expand: Expander = lambda value: value) -> DesignNode:
        if isinstance(key, str) and isinstance(keys := self.get_value(), dict) and key not in keys:
            key = next((k for k in keys if normalize_name(k) == normalize_name(key)), key)
        return DesignNode(self, key, f"{self.scope} {key}", expand)

    def get_value(self) -> Any:
        if isinstance(self.parent, dict):
            return self.parent
        container = self.parent.get_value()
        if isinstance(self.key, int):
            return self.expand(container[self.key])
        return self.expand(container.get(self.key, "") if isinstance(container, dict) else "")

    def set_value(self, value: Any) -> None:
        """Store `value`. An empty text or list removes the key, which restores its default."""
        if isinstance(self.parent, dict):
            self.parent.clear()
            self.parent.update(value)
            return
        container = self.parent.get_value()
        if isinstance(self.key, int):
            self.parent.set_value([*container[: self.key], value, *container[self.key + 1 :]])
            return
        container = (container if isinstance(container, dict) else {}) | {self.key: value}
        if value in ("", []):
            del container[self.key]
        self.parent.set_value(container)

    def get_text(self, key: str) -> str:
        value = self.get_child(key).get_value()
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    def ask_text(self, key: str, label: str, placeholder: object = "") -> None:
        child, text = self.get_child(key), self.get_text(key)
        new_value = st.text_input(label, text, key=child.scope, placeholder=str(placeholder))
        if new_value.strip() != text.strip():
            child.set_value(new_value.strip())

    def ask_choice(self, key: str, label: str, choices: Mapping[str, str]) -> str:
        """Ask for one of `choices`, which map values to labels. The first is the default."""
        child, text = self.get_child(key), self.get_text(key) or next(iter(choices))
        labels = {**choices, text: choices.get(text, text)}
        index = list(labels).index(text)
        new_value = st.selectbox(label, labels, index, labels.__getitem__, key=child.scope)
        if new_value != text:
            child.set_value(new_value)
        return new_value

    def ask_names(self, label: str, names: Sequence[str], choices: Sequence[str] = ()) -> list[str]:
        """Ask for a subset of `choices` or, without any, for names that the user types."""
        return st.multiselect(
            label,
            list(dict.fromkeys([*choices, *names])),
            names,
            key=f"{self.scope} names {names}",
            accept_new_options=not choices,
            placeholder="Choose" if choices else "Type a name, and press Enter",
        )

    def ask_entries(self, label: str, show_entry: Callable[[DesignNode], None]) -> None:
        """Edit a mapping: its keys, and then the value of the chosen one."""
        entries = value if isinstance(value := self.get_value(), dict) else {}
        if (names := self.ask_names(label, list(entries))) != list(entries):
            self.set_value({name: entries.get(name, {}) for name in names} or "")
            st.rerun()
        if names:
            with st.container(border=True):
                name = st.selectbox("Edit", names, len(names) - 1, key=f"{self.scope} {names}")
                show_entry(self.get_child(name))

    def ask_items(
        self, noun: str, new_item: dict[str, Any], show_item: Callable[[DesignNode], None]
    ) -> None:
        """Edit a list, one item at a time. The button that adds one appends `new_item`."""
        items = value if isinstance(value := self.get_value(), list) else []
        # An index means another item after a removal, so the widgets then start anew.
        scope = f"{self.scope} of {len(items)}"
        index = None
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if items:
                labels = [self._describe_item(index, noun) for index in range(len(items))]
                key = f"{scope} {labels}"
                first = min(st.session_state.get(f"{self.scope} index", 0), len(items) - 1)
                index = st.selectbox(
                    f"Edit {noun}", range(len(items)), first, labels.__getitem__, key=key
                )
                st.session_state[f"{self.scope} index"] = index
                if st.button(f"Remove this {noun}", key=f"{scope} remove"):
                    self.set_value([*items[:index], *items[index + 1 :]])
                    st.rerun()
            if st.button(ui.escape_markdown(f"Add {noun}"), key=f"{scope} add"):
                self.set_value([*items, new_item])
                st.session_state[f"{self.scope} index"] = len(items)
                st.rerun()
        if index is not None:
            with st.container(border=True):
                show_item(DesignNode(self, index, f"{scope} {index}"))

    def _describe_item(self, index: int, noun: str) -> str:
        item = self.get_child(index)
        return (
            f"{index + 1}. {item.get_text('label') or item.get_text('name') or noun.capitalize()}"
        )
