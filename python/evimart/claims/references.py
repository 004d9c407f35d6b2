"""Replacing the names in a design file by the code sets and outcomes that they refer to."""

from typing import Any

from evimart.errors import suggest_name

_SECTIONS = ("criteria", "outcome", "outcomes", "negative_controls", "variables")


def resolve_references(design: dict[str, Any]) -> dict[str, Any]:
    """Return the unvalidated keys of a design, with each reference replaced."""
    code_sets = design.get("code_sets")
    outcomes = design.get("outcomes")
    events = {
        str(outcome.get("name")): outcome
        for outcome in (outcomes if isinstance(outcomes, list) else [])
        if isinstance(outcome, dict)
    }
    if isinstance(design.get("outcome"), dict):
        events["primary"] = design["outcome"]

    def resolve_node(node: Any, key: str, section: str) -> Any:
        if key == "codes":
            return _resolve_codes(node, code_sets if isinstance(code_sets, dict) else {})
        if key == "any_of" and section != "criteria" and isinstance(node, list):
            node = [_resolve_event(event, events) for event in node]
        if isinstance(node, list):
            return [resolve_node(item, "", section) for item in node]
        if isinstance(node, dict):
            return {
                name: resolve_node(value, str(name).lower(), section)
                for name, value in node.items()
            }
        return node

    return design | {key: resolve_node(design[key], key, key) for key in _SECTIONS if key in design}


def _resolve_codes(codes: Any, code_sets: dict[str, Any]) -> Any:
    if isinstance(codes, str) and codes:
        is_file = codes.lower().endswith(".json") and codes not in code_sets
        codes = {"concept_set" if is_file else "code_set": codes}
    if not (isinstance(codes, dict) and "code_set" in codes):
        return codes
    name = str(codes["code_set"])
    if not isinstance(code_sets.get(name), dict):
        raise ValueError(
            f"unknown code set '{name}'. Define it under `code_sets`, or give codes as in "
            f"{{icd10: E11}}. {suggest_name(name, code_sets)}"
        )
    return code_sets[name] | {key: value for key, value in codes.items() if key != "code_set"}


def _resolve_event(event: Any, outcomes: dict[str, dict[str, Any]]) -> Any:
    if not isinstance(event, str):
        return event
    if event in outcomes:
        if "any_of" in outcomes[event]:
            raise ValueError(f"any_of: '{event}' is itself a composite. List its events instead")
        return {key: value for key, value in outcomes[event].items() if key in ("kind", "codes")}
    if event in ("death", "hospitalization", "regimen_change"):
        return {"kind": event}
    raise ValueError(f"any_of: unknown outcome '{event}'. {suggest_name(event, outcomes)}")
