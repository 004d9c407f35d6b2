"""Plain labels for the variables that the SQL builds without a code list."""

import re
from collections.abc import Iterator

from evimart.claims.design import Design

_PAYER_FAMILY = "Payer, place and year"
_CHANGE_FAMILY = "Type of change"


def slugify(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_")


def describe_window(days: int) -> str:
    return "the previous " + {365: "year", 30: "month"}.get(days, f"{days} days")


def list_fixed_labels(design: Design) -> Iterator[tuple[str, str, str]]:
    """Yield the name, label and family of each variable whose name is known in advance."""
    families = design.variables.families
    for family, variable, label, family_label in [
        ("age", "age", "Age", "Demographics"),
        ("index_date", "index_date_years", "Index date, as a year", _PAYER_FAMILY),
        ("sex", "sex_female", "Female", "Demographics"),
        ("change_type", "change_type_first", "Was on no other study drug", _CHANGE_FAMILY),
        ("change_type", "change_type_add_on", "Added to another study drug", _CHANGE_FAMILY),
        ("change_type", "change_type_switch", "Switched from another study drug", _CHANGE_FAMILY),
    ]:
        if family in families:
            yield variable, label, family_label
    if "study_drugs" not in families:
        return
    subjects = {
        **{slugify(name): name for _, name, _ in design.drugs},
        "treated_class": f"any {design.treated.label}",
        "comparator_class": f"any {design.comparator.label}",
        "other_class": "a study drug of neither arm",
        "any_study_drug": "any study drug",
    }
    labels = {
        **{f"used_{name}": f"Used {words}" for name, words in subjects.items()},
        **{f"possession_{name}": f"Share of days with {words}" for name, words in subjects.items()},
        "study_drug_count": "Number of study drugs",
        "treatment_changes": "Number of treatment changes",
    }
    for variable, label in labels.items():
        yield (
            variable,
            f"{label} in {describe_window(design.variables.baseline_days)}",
            "Study drugs",
        )


def get_level_labels(design: Design) -> dict[str, tuple[str, str]]:
    """Return for each category the label of a level, with `{}` for the level, and its family."""
    baseline = describe_window(design.variables.baseline_days)
    return {
        "sex": ("Sex recorded as {}", "Demographics"),
        "change_type": ("{}", _CHANGE_FAMILY),
        "payer": ("Payer is {}", _PAYER_FAMILY),
        "state": ("Lives in {}", _PAYER_FAMILY),
        "zip": ("ZIP code starts with {}", _PAYER_FAMILY),
        "index_year": ("Started in {}", _PAYER_FAMILY),
        "specialty": (f"Had a claim from {{}} in {baseline}", "Specialties"),
    }


def list_code_families(design: Design) -> list[tuple[str, str, str, str, int]]:
    """List the enabled families that give each code a variable.

    Each is a kind of claim, a prefix for names, a label, and a window as text and in days.
    """
    variables = design.variables
    baseline = f"in {describe_window(variables.baseline_days)}", variables.baseline_days
    history = "at any earlier time", variables.history_days
    families = {
        "all_diagnoses": ("diagnosis", "any", "All diagnoses", *baseline),
        "all_drugs": ("fill", "any", "All drugs", *baseline),
        "all_procedures": ("procedure", "any", "All procedures", *baseline),
        "all_observations": ("observation", "any", "All observations", *baseline),
        "ever_diagnoses": ("diagnosis", "ever", "Diagnoses ever", *history),
    }
    return [family for name, family in families.items() if name in variables.families]
