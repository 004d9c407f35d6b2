"""Saving and undoing a reviewer's decisions, with a message that says what changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from evimart import InputError
from evimart.dashboard import state, ui
from evimart.results.queries.search import find_study
from evimart.results.views.articles import describe_study

# The session keys of the reviewer's position, which an undo restores.
SELECTED_ARTICLE, SELECTED_PAIR = "selected article", "pair"
_FEEDBACK, _UNDO_STACK = "feedback", "undo stack"


@dataclass(frozen=True)
class _SavedDecision:
    decision_ids: Sequence[str]
    message: str
    position: dict[str, Any] = field(default_factory=dict)


def save_decision(
    action: Callable[..., str | list[str]],
    *arguments: Any,
    message: str,
    article_ids: Sequence[str] = (),
    position: dict[str, Any] | None = None,
    on_success: Callable[[], object] = lambda: None,
) -> None:
    """Save one or several decisions, and store the feedback for the next rerun.

    Args:
        action: Takes a `Review` and then `arguments`, and returns each decision's id.
        message: What the decision does.
        article_ids: The articles whose studies the feedback then describes.
        position: The session values that an undo restores.
    """
    try:
        ids = action(state.get_results().review, *arguments)
    except (InputError, OSError) as error:
        st.session_state[_FEEDBACK] = str(error), "bad"
        return
    studies = filter(None, (find_study(state.get_results(), id_) for id_ in article_ids))
    outcome = " and ".join(dict.fromkeys(map(describe_study, studies)))
    st.session_state[_FEEDBACK] = f"{message} Now: {outcome}." if outcome else message, "good"
    saved = _SavedDecision([ids] if isinstance(ids, str) else ids, message, position or {})
    st.session_state.setdefault(_UNDO_STACK, []).append(saved)
    on_success()


def undo_decisions(decision_ids: Sequence[str], message: str) -> None:
    try:
        for decision_id in decision_ids:
            state.get_results().review.undo_decision(decision_id)
    except (InputError, OSError) as error:
        st.session_state[_FEEDBACK] = str(error), "bad"
        return
    st.session_state[_FEEDBACK] = f"Undone: {message}", "good"
    stack = st.session_state.get(_UNDO_STACK, [])
    for saved in [saved for saved in stack if {*saved.decision_ids} <= {*decision_ids}]:
        stack.remove(saved)
        st.session_state.update(saved.position)


def show_feedback() -> None:
    """Show what the last action changed, and a button that undoes this tab's last decision."""
    # The container is always there, so that the elements below it keep their positions.
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        if feedback := st.session_state.pop(_FEEDBACK, None):
            ui.show_notice(*feedback)
        if stack := st.session_state.get(_UNDO_STACK):
            last = stack[-1]
            st.button(
                "Undo last",
                key=f"undo {last.decision_ids}",
                help=ui.escape_markdown(last.message),
                on_click=undo_decisions,
                args=(last.decision_ids, last.message),
                icon=":material/undo:",
            )
