"""Conversions between the units of lab values."""

import re
from collections.abc import Collection

type Conversion = tuple[float, float]
"""A factor and an offset: converted = value * factor + offset."""

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "mc": 1e-6, "n": 1e-9, "p": 1e-12}
_LITRES = {"l": 1.0, "dl": 0.1, "ml": 1e-3}


def _list_concentrations(amount: str) -> dict[str, float]:
    return {
        f"{prefix}{amount}/{volume}": size / litres
        for prefix, size in _PREFIXES.items()
        for volume, litres in _LITRES.items()
    }


# Each dimension gives the size of its units, by their normalized spellings.
_MASS, _MOLAR = _list_concentrations("g"), _list_concentrations("mol")
_FILTRATION = {
    f"ml/{time}{area}": size
    for time, size in {"min": 1.0, "s": 60.0}.items()
    for area in ("/173m2", "/173102m2", "/173sqm", "/173m", "/173", "per173m2")
}
_DIMENSIONS = (
    _MASS,
    _MOLAR,
    _FILTRATION,
    _list_concentrations("eq"),
    _list_concentrations("u") | _list_concentrations("iu"),
    dict.fromkeys(("109/l", "x109/l", "103/ul", "x103/ul", "k/ul"), 1.0) | {"/ul": 1e-3},
    {"kg": 1.0, "g": 1e-3, "lb": 0.45359237, "lbs": 0.45359237, "lbav": 0.45359237},
    {"m": 1.0, "cm": 0.01, "in": 0.0254, "ini": 0.0254},
    {"%": 1.0, "percent": 1.0},
)

# LOINC codes, without their hyphens.
_EGFR = {"339143", "486423", "486431", "500447", "622381", "694059", "771477", "989798"}
_HBA1C = {"45484", "178566", "592618"}
_MOLAR_MASSES = (
    ({"21600", "146829", "384834"}, 113.12),  # creatinine
    ({"23457", "23390", "15586", "147496", "150748"}, 180.16),  # glucose
    ({"20933", "146472", "20859", "20891", "134577", "182626"}, 386.65),  # cholesterol
    ({"25718", "149278"}, 885.7),  # triglycerides, as triolein
)
_NGSP_SLOPE, _NGSP_INTERCEPT = 0.09148, 2.152  # HbA1c in % from mmol/mol


def normalize_unit(unit: str) -> str:
    """Normalize a design's unit as the macro of this name does a claim's."""
    return re.sub(r"[^a-z0-9/%]", "", re.sub("[µμ]", "u", unit.lower().replace("²", "2")))


def get_default_unit(codes: Collection[str]) -> str | None:
    """Return the unit of `codes` where practice has only one."""
    return "mL/min/1.73m2" if _EGFR.intersection(codes) else None


def list_conversions(unit: str, codes: Collection[str]) -> dict[str, Conversion]:
    """Return the conversion to `unit` from each unit that has one, for the test with `codes`."""
    target = normalize_unit(unit)
    dimensions = [
        _MASS | {name: size * molar_mass for name, size in _MOLAR.items()}
        for analyte, molar_mass in _MOLAR_MASSES
        if analyte.intersection(codes)
    ]
    if _EGFR.intersection(codes):  # laboratories often omit the body surface area
        dimensions.append(_FILTRATION | {"ml/min": 1.0})
    sizes = next((sizes for sizes in (*dimensions, *_DIMENSIONS) if target in sizes), {target: 1.0})
    conversions = {name: (size / sizes[target], 0.0) for name, size in sizes.items()}
    if _HBA1C.intersection(codes) and "%" in sizes:
        conversions["mmol/mol"] = _NGSP_SLOPE, _NGSP_INTERCEPT
    if _HBA1C.intersection(codes) and target == "mmol/mol":
        inverse = 1 / _NGSP_SLOPE, -_NGSP_INTERCEPT / _NGSP_SLOPE
        conversions |= dict.fromkeys(("%", "percent"), inverse)
    return conversions
