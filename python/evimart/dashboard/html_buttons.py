"""Buttons inside one HTML element, for lists.

The browser renders every Streamlit element several times in a rerun, so a list with an `st.button`
for each action of each row takes longer to draw than the action takes to compute.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import streamlit as st
from markupsafe import Markup

from evimart.results.views.html import MACROS

_LISTENER_KEY, _HANDLERS_KEY = "click_listener", "click handlers"
# `detail` counts consecutive clicks. The second of a double click would hit the next row's button.
_LISTENER_SCRIPT = """
export default ({ setTriggerValue }) => {
    document.onclick = ({ target, detail }) => {
        const element = target.closest("[data-action]");
        if (element && detail < 2) setTriggerValue("action", element.dataset.action);
    };
};
"""


class ButtonGroup:
    """The handlers of one HTML element. Like `on_click`, a handler runs before the next rerun.

    Args:
        name: The handlers replace those of the last group with this name.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._handlers: dict[str, Callable[[], object]] = {}

    def add_action(self, key: str, handler: Callable[..., object], *arguments: Any) -> str:
        """Return the `data-action` attribute of an element that calls `handler` when clicked."""
        action = quote(key)
        self._handlers[action] = partial(handler, *arguments)
        return action

    def render_button(
        self, label: str, key: object, handler: Callable[..., object], *arguments: Any
    ) -> Markup:
        return MACROS.render_button(label, self.add_action(f"{label} {key}", handler, *arguments))

    def show_html(self, *parts: Markup) -> None:
        st.session_state.setdefault(_HANDLERS_KEY, {})[self._name] = self._handlers
        st.html(Markup().join(parts))


def mount_click_listener() -> None:
    """Mount the hidden component that reports a click on any element with a `data-action`."""
    mount = st.components.v2.component(_LISTENER_KEY, js=_LISTENER_SCRIPT)
    mount(
        key=_LISTENER_KEY,
        on_action_change=lambda: dispatch_action(st.session_state[_LISTENER_KEY].action),
    )


def dispatch_action(action: str) -> None:
    for handlers in st.session_state.get(_HANDLERS_KEY, {}).values():
        if action in handlers:
            handlers[action]()
