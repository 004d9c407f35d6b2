"""What the data quality table says of each finding that int_claims__findings counts."""

from evimart.claims.design import Design


def list_findings(design: Design) -> list[tuple[str, str, str]]:
    """List each finding's name, status and reason."""
    counted_as = f"counted as {design.eras.default_supply_days} days"
    reasons = {
        "set aside": {
            "no_id": "No patient id",
            "no_patient": "The id is not among the patients",
            "undated": "A date is missing, unreadable or out of order",
            "no_benefit": "The benefit is not pharmacy, medical or hospital",
            "repeated_patient": "Repeats another row",
            "repeated_fill": "Exact duplicate of a claim for a study drug",
            "filled_order": "An order for a study drug that was then dispensed",
            "reversal": "Reversal of a study drug",
            "reversed": "Fill of a study drug that a reversal cancelled",
        },
        "repaired": {
            "no_supply": f"Study drug with a missing or zero supply; {counted_as}",
            "long_supply": f"Study drug over max_supply_days; {counted_as}",
            "undated_death": "Died on an unknown date; taken as the last day of coverage",
            "death_month": "Only the month of death is known; taken as the 15th, or a later claim",
            "cut": "Reaches beyond the dates of the claims, so is cut to them",
        },
        "noted": {
            "no_birth_date": "No readable birth date, so fails any age rule",
            "no_code": "No code, so counts only as activity",
            "not_icd": "Neither ICD-9 nor ICD-10, so only its concept can match",
            "nameless": "The drug is a code that nothing resolves; see drug_map",
            "similar_words": "Looks like a study drug but matches none; see unmatched_drugs",
            "ignored": "A product that the design ignores; see unmatched_drugs",
            "after_death": "Has a claim over 60 days after the date of death",
        },
    }
    return [
        (name, status, reason) for status, own in reasons.items() for name, reason in own.items()
    ]
