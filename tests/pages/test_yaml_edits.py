"""Edits of a settings file give the new values, and keep the text around them."""

import copy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evimart.dashboard.study_form.yaml_edits import update_yaml
from evimart.io.settings import parse_settings
from tests.support import ROOT

UNUSUAL_LAYOUT = """\
# heading
---
empty:
list:
- a
-
  b: 1
- - c
  - d
-
text: |
  two
  lines

"quoted key": {a: [1,
   2]}  # last"""
TEXTS = [UNUSUAL_LAYOUT, *(path.read_text() for path in sorted((ROOT / "designs").glob("*.yml")))]
scalars = st.sampled_from(["no", "345.10", "null", "a: b # c", "*", "'\"", "a\nb", "é, [x]", ""])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(scalars, inner, max_size=2),
    max_leaves=4,
)


def list_containers(value):
    if isinstance(value, str):
        return []
    children = value.values() if isinstance(value, dict) else value
    return [value, *(container for child in children for container in list_containers(child))]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([*TEXTS[:2], TEXTS[0]]), st.data())
def test_any_change_gives_its_values(text, data):
    expected = copy.deepcopy(parse_settings(text, "text"))
    for _ in range(data.draw(st.integers(1, 3))):
        container = data.draw(st.sampled_from(list_containers(expected)))
        keys = list(container) if isinstance(container, dict) else range(len(container))
        action = data.draw(st.sampled_from(["add", "set", "delete"] if keys else ["add"]))
        if action == "add" and isinstance(container, list):
            container.append(data.draw(values))
        elif action == "delete":
            del container[data.draw(st.sampled_from(keys))]
        else:
            key = "new key" if action == "add" else data.draw(st.sampled_from(keys))
            container[key] = data.draw(values)
    assert parse_settings(update_yaml(text, expected), "text") == expected


@pytest.mark.parametrize("text", TEXTS[1:])
def test_comments_stay_on_their_lines(text):
    design = parse_settings(text, "design")
    assert update_yaml(text, design) == text
    design["index"]["washout_days"] = "180"
    design["criteria"] = [*design.get("criteria", [])[:-1]] or [{"label": "Any"}]
    edited = update_yaml(text, design)
    assert "  washout_days: 180  # no fill in these days" in edited
    assert re.findall("#.*", edited) == re.findall("#.*", text)
    assert parse_settings(edited, "design") == design
