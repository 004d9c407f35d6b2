"""Finding, normalizing and masking trial registry numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_DASH = "[-\u2010-\u2015\u2212]"
_PUNCTUATION = r"[-\u2010-\u2015\u2212\u00a0\u2009\u202f\uff1a\s:#=.,(]{0,3}"
_SEPARATOR = rf"{_PUNCTUATION}(?:(?:no|number|id|identifier)\b{_PUNCTUATION})?"
_ICTRP_URL = "https://trialsearch.who.int/Trial2.aspx?TrialID={}"


@dataclass(frozen=True)
class Registry:
    name: str
    prefix: str  # of the canonical spelling
    prefix_pattern: str  # what authors put before the serial part
    serial_pattern: str
    url_template: str = _ICTRP_URL


# In a pattern, `~` stands for any dash.
REGISTRIES = (
    # Lost markup glues the number to the word before it: "ClinicalTrials.govNCT01234567".
    Registry("ClinicalTrials.gov", "NCT", r"(?:\bNCT|(?-i:NCT))", r"(?!0{8})\d{8}",
             "https://clinicaltrials.gov/study/{}"),
    Registry("ISRCTN", "ISRCTN", "ISRCTN", r"\d{8}", "https://www.isrctn.com/{}"),
    Registry("EU CTIS", "", r"(?:CTIS|EU ?CT|(?<![\w/-]))", r"20\d\d~5\d{5}~\d\d~\d\d",
             "https://euclinicaltrials.eu/ctis-public/view/{}"),
    Registry("EudraCT", "", r"(?:EUCTR|Eudra-?CT|(?<![\w/-]))", r"20\d\d~0\d{5}~\d\d",
             "https://www.clinicaltrialsregister.eu/ctr-search/search?query={}"),
    Registry("ANZCTR", "ACTRN", "(?:ACTRN?|ANZCTRN?)0?", r"126\d{11}|\d{14}"),
    Registry("ChiCTR", "ChiCTR", "ChiCTR", r"\d{10}|[A-Z]{3,5}~?\d{8}"),
    Registry("CTRI", "CTRI/", "CTRI ?/?", r"\d{4} ?/ ?\d{2,3} ?/ ?\d{6}"),
    Registry("DRKS", "DRKS", "DRKS", r"\d{8}", "https://drks.de/search/en/trial/{}"),
    Registry("IRCT", "IRCT", "IRCT", r"\d{12,14} ?N\d{1,3}"),
    Registry("UMIN", "UMIN", "UMIN(?:~?CTR)?", r"\d{9}", _ICTRP_URL.format("JPRN-{}")),
    Registry("UMIN", "C", r"\b(?-i:C)(?=000000\d)", r"\d{9}", _ICTRP_URL.format("JPRN-{}")),
    Registry("JMACCT", "JMA-IIA", "JMA~?IIA", r"\d{5}", _ICTRP_URL.format("JPRN-{}")),
    Registry("jRCT", "jRCT", "jRCT", r"[a-z0-9]\d{9}", _ICTRP_URL.format("JPRN-{}")),
    Registry("JapicCTI", "JapicCTI-", "Japic~?CTI", r"\d{6}", _ICTRP_URL.format("JPRN-{}")),
    Registry("CRiS", "KCT", r"\bKCT", r"\d{7}"),
    # NTR1 and p75 NTR are receptors, and "NTR 25%" is a measurement.
    Registry("Netherlands Trial Register", "NTR", r"(?<!p75.)\b(?-i:NTR)",
             r"(?:\d{3,4}|(?<=R)\d\d)(?![.,]\d| ?%)"),
    # The register renumbered its trials, so one trial can have both an NTR and an NL number.
    # Compounds have such names too, so it must follow the register's name or fill a field.
    Registry("Netherlands Trial Register (NL)", "NL",
             rf"(?:(?:\bNTR|Trial Regist\w\w?|trialregister\.nl|\bTrial(?:ID)?)\)?{_SEPARATOR}"
             r"|(?:^|(?<=\| ))(?=NL\d{3,4},?(?: \||$)))(?-i:NL)",
             r"\d{3,4}(?![.,]\d)"),
    Registry("OMON", "NL-OMON", "NL~OMON", r"\d{5}"),
    Registry("PACTR", "PACTR", "PACTR", r"\d{15,16}"),
    Registry("TCTR", "TCTR", "TCTR", r"\d{11}"),
    Registry("ReBEC", "RBR-", r"\b(?-i:RBR|rbr)", r"\d[a-z0-9]{5,9}\b"),
    Registry("ITMCTR", "ITMCTR", "ITMCTR", r"\d{10}"),
    Registry("LBCTR", "LBCTR", "LBCTR", r"\d{10}"),
    Registry("SLCTR", "SLCTR/", "SLCTR ?/?", r"\d{4} ?/ ?\d{3}"),
    Registry("REPEC", "PER-", r"\b(?-i:PER)(?=~)", r"\d{3}~\d\d"),
    Registry("RPCEC", "RPCEC", "RPCEC", r"\d{8}"),
)  # fmt: skip

_NUMBER = re.compile(
    "|".join(
        rf"{registry.prefix_pattern}(?:(?<=\w){_SEPARATOR})?({registry.serial_pattern})(?!\d)".replace(
            "~", f"(?:{_DASH} ?)"
        )
        for registry in REGISTRIES
    ),
    re.IGNORECASE | re.ASCII,
)
_LOOKAROUND = re.compile(r"\(\?<?[=!](?:[^()]|\([^()]*\))*\)")
PREFILTER_PATTERN = "(?i)" + re.sub(r"\\u(\w{4})", r"\\x{\1}", _LOOKAROUND.sub("", _NUMBER.pattern))
"""Matches every number and a little more, in the syntax of RE2, which has no lookarounds."""
# The full pattern is slow, so it is tried only around what every number holds.
_HINT = re.compile(
    r"[0-9NRr](?:(?<=[0-9])[0-9]{4,}|(?<=N)(?:TR(?![A-Z])|L ?\d)|BR|br[^a-z])|SLCTR|PER\W"
)
_HINT_MARGIN = 40
_PLACEHOLDER = re.compile(r"(?:(\d)\1{7}|12345678)$")
# A list may give the prefix only once: "NCT01234561, 01234562 and 01234563".
_LISTED_SERIAL = re.compile(r"(?:[,;/ ]|and|&){1,6}(0\d{7})\b")
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_SHORT_NUMBER_PREFIXES = ("NTR", "RBR", "rbr", "NL", "SLCTR", "PER")


def _find_matches(text: str) -> Iterator[re.Match[str]]:
    masked = text.encode(errors="replace").translate(_DIGITS_TO_ZERO)
    if b"0" not in masked or (
        b"00000" not in masked and not any(map(text.__contains__, _SHORT_NUMBER_PREFIXES))
    ):
        return  # as for most texts, and ten times sooner than a pattern could tell
    offset = 0
    for hint in _HINT.finditer(text):
        if hint.end() > offset:
            start = max(offset, hint.start() - _HINT_MARGIN)
            match = _NUMBER.search(text, start, hint.end() + _HINT_MARGIN)
            # A number that starts later may be truncated here, and has a hint of its own.
            if match and match.start() < hint.end():
                offset = match.end()
                yield match


def find_numbers(text: str) -> list[str]:
    """Return the distinct trial numbers in `text`, in order, in their canonical spelling."""
    numbers = []
    for match in _find_matches(text):
        numbers.append(number := _format_number(match))
        offset = match.end()
        while number.startswith("NCT") and (listed := _LISTED_SERIAL.match(text, offset)):
            numbers.append(f"NCT{listed[1]}")
            offset = listed.end()
    return [number for number in dict.fromkeys(numbers) if not _PLACEHOLDER.search(number)]


def normalize_number(text: str) -> str | None:
    """Return the canonical spelling of one number, or None if `text` is no trial's number."""
    return next(iter(find_numbers(text)), None)


def mask_numbers(text: str) -> str:
    """Replace each trial number in `text` with a space."""
    parts, offset = [], 0
    for match in _find_matches(text):
        parts.append(text[offset : match.start()])
        offset = match.end()
    return " ".join([*parts, text[offset:]])


def get_registry(number: str) -> Registry:
    """Return the registry of a canonical `number`."""
    return _get_matched_registry(next(_find_matches(number)))


def _get_matched_registry(match: re.Match[str]) -> Registry:
    return REGISTRIES[(match.lastindex or 0) - 1]


def _format_number(match: re.Match[str]) -> str:
    registry = _get_matched_registry(match)
    serial = re.sub(_DASH, "-", match[match.lastindex or 0]).replace(" ", "").upper()
    if registry.prefix in ("jRCT", "RBR-"):
        serial = serial.lower()
    elif registry.prefix == "ChiCTR" and serial[0].isalpha():
        serial = f"-{serial[:-8].rstrip('-')}-{serial[-8:]}"
    return registry.prefix + serial
