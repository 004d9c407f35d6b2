"""Reading a screening decision from a record's notes or label, or from its file's name."""

import re
from functools import lru_cache
from typing import NamedTuple

from evimart.errors import InputError

TITLE_ABSTRACT, FULL_TEXT = "title_abstract", "full_text"
SPREADSHEET = "Spreadsheet"  # the tool of a decision in a column that a reviewer added

_RAYYAN_VOTES = re.compile(r"RAYYAN-INCLUSION:\s*\{([^}]*)\}")
_RAYYAN_VOTE = re.compile(r"=>\s*\\?\"?(included|excluded|maybe|true|false)", re.IGNORECASE)
_RAYYAN_REASONS = re.compile(r"RAYYAN-EXCLUSION-REASONS:\s*([^|]*)")
_COVIDENCE_REASON = re.compile(r"Exclusion reason:\s*([^;]*)")
_ASREVIEW_NOTE = re.compile(r"\bASReview_(relevant|irrelevant|not_seen)\b")
# A spreadsheet saves TRUE and FALSE in the language of its user.
_DECISION_PATTERNS = {
    "included": r"included?|relevant|y|yes|1(?: 0+)?|true|wahr|vrai|verdadero|vero|waar",
    "excluded": r"(?:excluded?|irrelevant)(?: .*)?|not (?:included|relevant)|n|no|0(?: 0+)?"
    r"|false|falsch|faux|falso|onwaar",
    "conflict": "conflict",
    "undecided": r"-1(?: 0+)?|maybe|unsure|unclear|undecided|pending|unscreened"
    r"|not (?:seen|screened)|#?n/?a|nan|none|null|[?-]?",
}
# Covidence exports one list at a time, and only the file's name says which.
_COVIDENCE_NAME = re.compile(r"review_\d+_([a-z]+)_", re.IGNORECASE)
_COVIDENCE_LISTS = {
    "included": ("included", FULL_TEXT),
    "excluded": ("excluded", FULL_TEXT),
    "irrelevant": ("excluded", TITLE_ABSTRACT),
    "select": ("undecided", FULL_TEXT),
    "screen": ("undecided", TITLE_ABSTRACT),
}
_STAGE_NAMES = {
    FULL_TEXT: r"full[\W_]?text|(?<![a-z])ft(?![a-z])",
    TITLE_ABSTRACT: r"abstract|tiab|title|(?<![a-z])t&?a(?![a-z])",
}
# With one of these words, a name such as `non-included.csv` is not that of the list.
_QUALIFIERS = frozenset(
    {"not", "non", "no", "un", "be", "maybe", "possibly", "potentially", "pending", "awaiting"}
)
_UNNAMED_STAGE = frozenset({"screening", "round", "stage", "level", "phase", "first", "second"})


class Label(NamedTuple):
    tool: str
    decision: str  # included, excluded, conflict or undecided
    stage: str | None = None
    reason: str | None = None


def parse_record_label(notes: str, label: str) -> Label | None:
    """Return the decision in a record's `notes`, or in ASReview's column `label`, if any.

    Raises:
        InputError: `label` is not a known decision.
    """
    if not (notes or label):
        return None
    # Covidence keeps the notes of the tool that screened the abstracts, so its reason is later.
    if reason := _find_reason(_COVIDENCE_REASON, notes.partition("USER-NOTES:")[0]):
        return Label("Covidence", "excluded", FULL_TEXT, reason)
    if match := _RAYYAN_VOTES.search(notes):
        votes = set(map(parse_decision, _RAYYAN_VOTE.findall(match[1])))
        decision = "conflict" if len(votes) > 1 else next(iter(votes), "undecided")
        reason = None if decision == "included" else _find_reason(_RAYYAN_REASONS, notes)
        return Label("Rayyan", decision, None, reason)
    if label := label or "".join(_ASREVIEW_NOTE.findall(notes)[:1]):
        return Label("ASReview", parse_decision(label), TITLE_ABSTRACT)
    return None


@lru_cache(maxsize=1_000)
def parse_decision(label: str) -> str:
    """Return the decision that `label` spells, or raise InputError."""
    words = " ".join(re.sub(r"[_.,:;()]|(?<=\w)-", " ", label.lower()).split())
    for decision, pattern in _DECISION_PATTERNS.items():
        if re.fullmatch(pattern, words):
            return decision
    raise InputError(
        f"the screening label '{label:.40}' must be included, excluded, maybe, 1, 0 or empty."
    )


@lru_cache(maxsize=1_000)
def apply_file_name(label: Label | None, file_name: str, is_screening_file: bool) -> Label | None:
    """Complete a record's `label` with the list or the stage that `file_name` states.

    Args:
        label: The result of `parse_record_label`.
        file_name: The name of the record's file, without its directory.
        is_screening_file: Whether the user gave it as screening decisions. Only then may it have
            been renamed, as to `included.csv`.

    Raises:
        InputError: `file_name` contradicts `label`, or refers to a stage without naming it.
    """
    name = file_name.lower()
    stage = find_stage(name)
    covidence_words = [word for word in _COVIDENCE_NAME.findall(name) if word in _COVIDENCE_LISTS]
    words = set(covidence_words or re.findall("[a-z]+", name) * is_screening_file)
    lists = set() if words & _QUALIFIERS else _COVIDENCE_LISTS.keys() & words
    list_name = lists.pop() if len(lists) == 1 else ""
    decision, list_stage = _COVIDENCE_LISTS.get(list_name, ("", None))
    if label and label.tool == SPREADSHEET:
        # The row outranks the list, unless it only passed the stage before the list's.
        is_superseded = (label.decision, label.stage) == ("included", TITLE_ABSTRACT) and (
            decision and (stage or list_stage) == FULL_TEXT
        )
        if not is_superseded:
            if (label.decision, decision) == ("included", "excluded"):
                raise _build_contradiction_error(label, list_name)
            return label._replace(stage=label.stage or stage or list_stage)
    elif label and label.tool != "Covidence" and not covidence_words:
        if {label.decision, decision} == {"included", "excluded"}:
            raise _build_contradiction_error(label, list_name)
        return label._replace(stage=stage or label.stage)
    if not decision:
        return label
    if list_name in ("included", "excluded") and words & _UNNAMED_STAGE and not stage:
        raise InputError(
            "the file's name does not say which stage of screening it is. "
            "Put `abstract` or `full text` in it."
        )
    reason = label.reason if label and decision == "excluded" else None
    return Label("Covidence", decision, stage or list_stage, reason)


def find_stage(name: str) -> str | None:
    """Return the stage that the lower-case name of a file or column states, if it is just one."""
    stages = [stage for stage, pattern in _STAGE_NAMES.items() if re.search(pattern, name)]
    return stages[0] if len(stages) == 1 else None


def _build_contradiction_error(label: Label, list_name: str) -> InputError:
    source = "its row" if label.tool == SPREADSHEET else label.tool
    return InputError(
        f"{source} has it as {label.decision}, but the file's name says {list_name}. "
        "Rename the file, or remove the earlier stage's decisions from it."
    )


def _find_reason(pattern: re.Pattern[str], notes: str) -> str | None:
    match = pattern.search(notes)
    return " ".join(match[1].split()) or None if match else None
