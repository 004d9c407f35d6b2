"""Reading a screening decision from the columns that a reviewer added to a table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from evimart.trials.screening.labels import (
    FULL_TEXT,
    SPREADSHEET,
    TITLE_ABSTRACT,
    Label,
    find_stage,
    parse_decision,
)

_STAGE = r"(?:(?:full ?text|ft|title|abstract|and|tiab|t ?a|final) )*"
_DECISION_NAME = re.compile(
    r"(?!.*\b(?:date|time|by|reasons?|notes?|comments?|aids?|making|support)\b)"
    rf"(?:.*\b(?:decision|verdict).*|{_STAGE}(?:screening(?: status| result)?|eligible|inclusion"
    r"|included?(?: or)? excluded?|included?|excluded?)(?: y n| yes no)?)"
)
_EXCLUSION_NAME = re.compile(rf"{_STAGE}excluded?(?: y n| yes no)?")
_REASON_NAME = re.compile(r"reasons? (?:for|of) exclu\w+|exclusion reasons?")
_NO_REASON = re.compile(r"\W*(?:n/?a|none|nan|null|0)?\W*", re.IGNORECASE)
_STAGE_RANKS = {TITLE_ABSTRACT: 0, None: 1, FULL_TEXT: 2}


def is_decision_column(name: str) -> bool:
    """Test whether the column `name` holds screening decisions or reasons for exclusion."""
    words = _normalize_name(name)
    return bool(_DECISION_NAME.fullmatch(words) or _REASON_NAME.search(words))


def parse_decision_cells(cells: Sequence[tuple[str, str]]) -> Label | None:
    """Return the decision of the latest stage in `cells`, each a column's name and its value.

    A final decision outranks the others of its stage, which are reviewers' votes.

    Raises:
        InputError: A value is not a known decision.
    """
    votes, reasons = defaultdict(set), []
    for name, value in cells:
        words = _normalize_name(name)
        if _REASON_NAME.search(words):
            reasons += [] if _NO_REASON.fullmatch(value) else [" ".join(value.split())]
            continue
        decision = parse_decision(value)
        if _EXCLUSION_NAME.fullmatch(words) and "clude" not in value.lower():  # yes means excluded
            decision = {"included": "excluded", "excluded": "included"}.get(decision, decision)
        stage, is_final = find_stage(words), bool(re.search("final|consensus", words))
        rank = _STAGE_RANKS[stage or (FULL_TEXT if is_final else None)]
        votes[rank, is_final, stage or ""].add(decision)
    reason = "; ".join(dict.fromkeys(reasons)) or None
    if not votes:
        return Label(SPREADSHEET, "excluded", None, reason) if reason else None
    decisions = votes[latest := max(votes)]
    decision = "conflict" if len(decisions) > 1 else decisions.pop()
    return Label(
        SPREADSHEET, decision, latest[2] or None, None if decision == "included" else reason
    )


@lru_cache(maxsize=1_000)
def _normalize_name(name: str) -> str:
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
