"""Inputs that start from the saved study file, and keep their values between pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from evimart.io.names import match_columns
from evimart.io.typed import normalize_value


@dataclass
class Fields:
    """Collect study keys from inputs.

    Args:
        saved: The keys of the saved study file, which are the inputs' first values.
        scope: Inputs of different scopes, such as different tables, keep separate values.
    """

    saved: Mapping[str, Any]
    scope: str
    keys: dict[str, Any] = field(default_factory=dict)

    def ask_text(self, key: str, label: str, placeholder: str = "", hint: str | None = None) -> str:
        value = str(self.saved.get(key, ""))
        options = self._get_options(key, hint)
        self.keys[key] = st.text_input(label, value, placeholder=placeholder, **options).strip()
        return self.keys[key]

    def ask_choice(
        self,
        key: str,
        label: str,
        choices: Sequence[str],
        default: str | None = None,
        hint: str | None = None,
        placeholder: str = "Choose",
    ) -> str | None:
        # A saved value matches as it does in a run, where `0` is `0.0` and `no`.
        spellings = [normalize_value(choice) for choice in choices]
        first_value = self.saved.get(key) or default
        index = None
        if first_value in choices:
            index = choices.index(first_value)
        elif first_value and normalize_value(first_value) in spellings:
            index = spellings.index(normalize_value(first_value))
        options = self._get_options(key, hint, choices)
        choice = st.selectbox(label, choices, index, placeholder=placeholder, **options)
        is_unchanged = index is not None and choice == choices[index]
        self.keys[key] = first_value if is_unchanged else choice
        return choice

    def ask_columns(
        self, key: str, label: str, columns: Sequence[str], hint: str | None = None
    ) -> list[str]:
        patterns = self.saved.get(key) or []
        patterns = [patterns] if isinstance(patterns, str) else patterns
        # The selection outlives a change of `columns`, as when one is given a role.
        selection_key = f"{self.scope} {key} selection"
        matches = (name for pattern in patterns for name in match_columns(pattern, list(columns)))
        saved = list(dict.fromkeys(matches))
        default = [name for name in st.session_state.get(selection_key, saved) if name in columns]
        options = self._get_options(key, hint, columns)
        selection = st.multiselect(label, columns, default, placeholder="Choose", **options)
        st.session_state[selection_key] = selection
        # The saved patterns stay while they give this selection.
        self.keys[key] = self.saved[key] if saved and selection == saved else selection
        return selection

    def ask_subgroups(self, choices: Sequence[str]) -> None:
        """Ask for any number of `choices`, or of conditions that the user types."""
        saved = self.saved.get("subgroups") or []
        saved = [saved] if isinstance(saved, str) else list(map(str, saved))
        selection = st.multiselect(
            "Subgroups (optional)",
            list(dict.fromkeys([*saved, *choices])),
            saved,
            placeholder="Choose a variable, or type a condition such as age > 65",
            accept_new_options=True,
            **self._get_options("subgroups", None),
        )
        self.keys["subgroups"] = selection or None

    def ask_skipped_checks(self, checks: Sequence[str]) -> None:
        hint = "Only a check that stopped a run, once you know that the data are right."
        if not self.ask_columns("skip_checks", "Checks to skip (optional)", checks, hint):
            self.keys["skip_checks"] = None

    def _get_options(
        self, key: str, hint: str | None, choices: Sequence[str] = ()
    ) -> dict[str, Any]:
        widget_key = f"{self.scope} {key} {hash(tuple(choices))}"
        return {"key": widget_key, "help": hint, "persist_state": "session"}
