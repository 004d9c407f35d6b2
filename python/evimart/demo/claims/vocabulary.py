"""The names and codes that simulated claims carry."""

import csv
from enum import IntEnum, auto
from itertools import cycle, islice, product
from zlib import crc32

import numpy as np

from evimart.claims.codes import expand_codes
from evimart.claims.extract import DESIGNS

# Ingredient: how often it is chosen, and names as pharmacies write them. Older drugs come first,
# then newer ones, then those of neither arm.
_STUDY_DRUGS = {
    "carbamazepine": (9, "CARBAMAZEPINE 200MG TAB", "Tegretol XR", "Carbatrol", "carbamazepine"),
    "phenobarbital": (3, "PHENOBARBITAL 32.4MG TAB", "phenobarbital sodium", "Phenobarbital"),
    "phenytoin": (11, "PHENYTOIN SOD EXT 100MG CAP", "Dilantin", "phenytoin sodium", "PHENYTEK"),
    "primidone": (2, "PRIMIDONE 250MG TAB", "Mysoline", "primidone"),
    "valproate": (12, "divalproex sodium", "DEPAKOTE ER 500MG", "Valproic Acid 250 mg", "Depakene"),
    "felbamate": (0.5, "FELBAMATE 600MG TAB", "Felbatol"),
    "gabapentin": (6, "GABAPENTIN 300MG CAP", "Neurontin", "gabapentin 600 mg tablet"),
    "lacosamide": (4, "VIMPAT 100MG TAB", "lacosamide", "Vimpat 200 mg"),
    "lamotrigine": (11, "LAMOTRIGINE 100MG TAB", "Lamictal", "LAMICTAL XR", "lamotrigine"),
    "levetiracetam": (22, "LEVETIRACETAM 500MG TAB", "Keppra XR", "KEPPRA", "levetiracetam 750mg"),
    "oxcarbazepine": (6, "OXCARBAZEPINE 300MG TAB", "Trileptal", "Oxtellar XR"),
    "pregabalin": (3, "LYRICA 75MG CAP", "pregabalin", "Lyrica 150 mg"),
    "tiagabine": (0.5, "GABITRIL 4MG TAB", "tiagabine hydrochloride"),
    "topiramate": (8, "TOPIRAMATE 50MG TAB", "Topamax", "Trokendi XR", "topiramate"),
    "vigabatrin": (0.3, "SABRIL 500MG TAB", "vigabatrin"),
    "zonisamide": (4, "ZONISAMIDE 100MG CAP", "Zonegran", "zonisamide"),
    "clonazepam": (3, "CLONAZEPAM 1MG TAB", "Klonopin"),
    "clobazam": (1, "ONFI 10MG TAB", "clobazam"),
    "ethosuximide": (0.7, "ETHOSUXIMIDE 250MG CAP", "Zarontin"),
    "eslicarbazepine": (0.5, "APTIOM 800MG TAB", "eslicarbazepine acetate"),
    "rufinamide": (0.4, "BANZEL 400MG TAB", "rufinamide"),
    "perampanel": (0.4, "FYCOMPA 4MG TAB", "perampanel"),
}
INGREDIENTS = list(_STUDY_DRUGS)
POPULARITY = np.array([entry[0] for entry in _STUDY_DRUGS.values()])
ARM = np.digitize(
    range(len(INGREDIENTS)), [INGREDIENTS.index("felbamate"), INGREDIENTS.index("clonazepam")]
)
"""0 for older, 1 for newer, 2 for neither."""
GABAPENTIN = INGREDIENTS.index("gabapentin")
GABAPENTINOIDS = [GABAPENTIN, INGREDIENTS.index("pregabalin")]
SPELLINGS = 4

# The conditions that matter to the truth, as ICD-9 and ICD-10 codes, commonest first.
_PLANTED = {
    "convulsion": (["78039"], ["R569"]),
    "depression": (["29620", "29630", "29622"], ["F329", "F339", "F321"]),
    "migraine": (["34690", "34610", "34600"], ["G43909", "G43009", "G43109"]),
    "back_pain": (["7242", "7245", "7243"], ["M545", "M549", "M5430"]),
}
# No other condition may be mistaken for one of those, or for epilepsy.
_RESERVED = (
    *("345", "78039", "2962", "2963", "346", "724"),
    *("G40", "G41", "R569", "F32", "F33", "G43", "M54"),
)
# A bare R56 would be a truncated code for convulsions. R47.0 is in the same Elixhauser group.
_SUBSTITUTES = {"R56": "R470"}
_OTHER_CONDITIONS = ("diagnosis_groups", "elixhauser", "charlson", "epilepsy_comorbidities")
_ROUTINE_CARE = ("99213", "99214", "36415", "80053", "85025", "93000", "71020", "81002")

# Each state and the start of one of its ZIP codes.
STATES = {
    entry[:2]: entry[2:]
    for entry in """
    AL352 AK995 AZ850 AR722 CA900 CO802 CT061 DE198 DC200 FL331 GA303 HI968 ID837 IL606 IN462 IA503
    KS672 KY402 LA701 ME041 MD212 MA021 MI482 MN554 MS392 MO631 MT591 NE681 NV891 NH031 NJ071 NM871
    NY100 NC282 ND581 OH432 OK731 OR972 PA191 RI029 SC292 SD571 TN372 TX770 UT841 VT054 VA232 WA981
    WV253 WI532 WY820
    """.split()  # noqa: SIM905
}
ZIPS = [f"{start}{end:02}" for end in range(1, 21) for start in STATES.values()]


class Setting(IntEnum):
    OFFICE = 0
    OUTPATIENT = auto()
    EMERGENCY = auto()
    INPATIENT = auto()


class Specialty(IntEnum):
    FAMILY_PRACTICE = 0
    INTERNAL_MEDICINE = auto()
    NEUROLOGY = auto()
    EMERGENCY_MEDICINE = auto()
    PSYCHIATRY = auto()
    CARDIOLOGY = auto()
    NURSE_PRACTITIONER = auto()
    PAIN_MANAGEMENT = auto()
    GENERAL_SURGERY = auto()


SETTINGS = [setting.name.lower() for setting in Setting]
SPECIALTIES = [specialty.name.replace("_", " ").title() for specialty in Specialty]


class Vocabulary:
    """Every name and code by index, and draws of indexes with a few common and many rare.

    What doesn't matter to the truth comes from the built-in code lists, so each list is exercised.
    """

    def __init__(self) -> None:
        self.drug_names = [
            name
            for _, *names in _STUDY_DRUGS.values()
            for name in islice(cycle(map(str, names)), SPELLINGS)
        ]
        for name in _shuffle_deterministically(
            [row["drugs"].split()[0] for row in _read_code_list("other_drugs")]
        ):
            self.drug_names += [f"{name.upper()} 10MG TAB", name, name.title(), f"{name} 20 mg"]
        tests = _shuffle_deterministically(
            [row["procedures"] for row in _read_code_list("epilepsy_procedures")]
        )
        self.procedure_codes = [*_ROUTINE_CARE, *tests]

        self.codes: list[str] = []
        """Four a condition: ICD-9 without and with its dot, then ICD-10 likewise."""
        self._conditions: dict[object, range] = {}
        kinds = [
            *_PLANTED.items(),
            *_group_epilepsy_codes().items(),
            ("other", _list_other_conditions()),
        ]
        for kind, (icd9, icd10) in kinds:
            first, count = len(self.codes) // 4, max(len(icd9), len(icd10))
            self._conditions[kind] = range(first, first + count)
            for old, new in islice(zip(cycle(icd9), cycle(icd10)), count):
                self.codes += [
                    old,
                    _insert_dot(old, 3 + old.startswith("E")),
                    new,
                    _insert_dot(new, 3),
                ]

    def draw_conditions(self, kind: object, rng: np.random.Generator, size: int) -> np.ndarray:
        return _draw_indexes(self._conditions[kind], rng, size)

    def draw_epilepsy_codes(
        self, rng: np.random.Generator, focal: np.ndarray, intractable: np.ndarray, status: bool
    ) -> np.ndarray:
        """Draw for each patient an epilepsy code with exactly these traits."""
        drawn = np.empty(len(focal), int)
        for kind in product((False, True), repeat=2):
            has = (focal == kind[0]) & (intractable == kind[1])
            drawn[has] = self.draw_conditions((*kind, status), rng, has.sum())
        return drawn

    def draw_other_drugs(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return _draw_indexes(range(len(INGREDIENTS), len(self.drug_names) // SPELLINGS), rng, size)

    def draw_routine_procedures(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return _draw_indexes(range(len(_ROUTINE_CARE)), rng, size)

    def draw_epilepsy_procedures(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return _draw_indexes(range(len(_ROUTINE_CARE), len(self.procedure_codes)), rng, size)


def _read_code_list(name: str) -> list[dict[str, str]]:
    with (DESIGNS / "codes" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _group_epilepsy_codes() -> dict[tuple[bool, bool, bool], tuple[list[str], list[str]]]:
    """Group epilepsy's codes by whether it is focal, is intractable and is status epilepticus."""
    states = {row["variable"]: row for row in _read_code_list("epilepsy_state")}
    traits = ("focal_epilepsy", "intractable_epilepsy", "status_epilepticus")
    kinds: dict = {kind: ([], []) for kind in product((False, True), repeat=3)}
    for side, (system, chapter) in enumerate([("icd9", "345"), ("icd10", "G40")]):
        prefixes = [tuple(expand_codes(states[trait][system].split())) for trait in traits]
        for row in reversed(_read_code_list("epilepsy_diagnoses")):
            if (code := row[system].replace(".", "")).startswith(chapter):
                kinds[tuple(map(code.startswith, prefixes))][side].append(code)
    # ICD-9's two codes for status epilepticus say nothing else.
    status = kinds[False, False, True][0]
    return {kind: (icd9 or status, icd10) for kind, (icd9, icd10) in kinds.items()}


def _list_other_conditions() -> tuple[list[str], list[str]]:
    """List the first and the last code of each code list, in both systems."""
    pairs = {
        (expand_codes(row["icd9"].split())[end], expand_codes(row["icd10"].split())[end])
        for name in _OTHER_CONDITIONS
        for row in _read_code_list(name)
        for end in (0, -1)
        if row["icd9"] and row["icd10"]
    }
    unreserved = [pair for pair in pairs if not any(code.startswith(_RESERVED) for code in pair)]
    chosen = _shuffle_deterministically([pair for pair in unreserved if min(map(len, pair)) >= 3])
    return [old for old, _ in chosen], [_SUBSTITUTES.get(new, new) for _, new in chosen]


def _shuffle_deterministically(items: list) -> list:
    """Sort by checksum, so that the first item of a code list isn't the commonest."""
    return sorted(items, key=lambda item: (crc32(str(item).encode()), item))


def _insert_dot(code: str, at: int) -> str:
    return f"{code[:at]}.{code[at:]}".rstrip(".")


def _draw_indexes(indexes: range, rng: np.random.Generator, size: int) -> np.ndarray:
    weights = 1 / (np.arange(len(indexes)) + 1 + len(indexes) / 20)
    return indexes.start + rng.choice(len(indexes), size, p=weights / weights.sum())
