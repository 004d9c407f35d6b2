import pyarrow as pa
import pyarrow.compute as pc
import pytest

from evimart.trials import registry
from tests.trials.samples import build_ris, get_values

SPELLINGS = {
    "NCT01234567": [
        "NCT 01234567",
        "nct01234567",
        "NCT-01234567",
        "govNCT01234567",
        "NCT#01234567",
    ],
    "ISRCTN12345679": ["ISRCTN:\u00a012345679", "isrctn 12345679", "ISRCTN No. 12345679"],
    "2015-001234-12": ["EUCTR2015‐001234‐12‐DE", "EudraCT-Nr.: 2015- 001234-12"],
    "2023-503952-28-00": ["CTIS2023-503952-28-00"],
    "ACTRN12612000123456": [
        "ACTRN 12612000123456",
        "ANZCTR: 12612000123456",
        "ACTRN012612000123456",
    ],
    "ChiCTR2200060967": ["chictr-2200060967", "注册号ChiCTR：2200060967"],
    "ChiCTR-IPR-15006753": ["ChiCTR‐IPR‐15006753", "ChiCTR-ipr15006753"],
    "CTRI/2021/03/032189": ["CTRI 2021/03/032189", "ctri/2021/03/032189"],
    "CTRI/2009/091/000123": [],
    "DRKS00030865": ["DRKS-ID: 00030865"],
    "IRCT2017060334308N1": ["IRCT2017060334308n1"],
    "UMIN000036321": ["JPRN-UMIN000036321", "UMIN-CTR 000036321"],
    "jRCTs031190141": ["JPRN-JRCTS031190141"],
    "KCT0007642": ["KCT 0007642"],
    "NTR1234": ["NTR 1234"],
    "NL-OMON47902": ["NL‐OMON47902"],
    "PACTR201801002345678": [],
    "TCTR20190101001": [],
    "SLCTR/2010/008": ["SLCTR 2010/008"],
    "PER-002-21": ["REPEC PER‐002‐21"],
    "C000000079": ["JPRN-C000000079", "UMIN-CTR C000000079"],
    "JMA-IIA00123": ["JPRN-JMA-IIA00123"],
    "ChiCTR-TTRCC-14004829": [],
    "RBR-7q9xkd": ["RBR-7Q9XKD"],
}


def passes_prefilter(text):
    return pc.match_substring_regex(pa.scalar(text), registry.PREFILTER_PATTERN).as_py()


@pytest.mark.parametrize("number", SPELLINGS)
def test_each_spelling_is_found_and_masked(number):
    for spelling in [number, *SPELLINGS[number]]:
        text = f"Of 123456 screened, see ({spelling}); the end."
        assert registry.find_numbers(text) == [number], spelling
        assert passes_prefilter(text), spelling
        assert not any(map(str.isdigit, registry.mask_numbers(text).replace("123456 ", "")))


@pytest.mark.parametrize(
    "text",
    [
        "NL9320",
        "a | NL9320, | b",
        "NTR NL9320",
        "Netherlands Trial Register (NTR): NL9320",
        "?TrialID=NL9320",
    ],
)
def test_a_dutch_number_needs_its_register_or_a_field_of_its_own(text):
    assert registry.find_numbers(text) == ["NL9320"]
    assert passes_prefilter(text)
    assert registry.get_registry("NL9320") != registry.get_registry("NTR1234")


def test_a_long_list_is_found_whole_and_in_order():
    for gap in (", ", " and 12345 " + "x" * 33 + " "):
        assert registry.find_numbers(gap.join(SPELLINGS)) == list(SPELLINGS)
    assert registry.find_numbers("NCT01234567/NCT01234568") == ["NCT01234567", "NCT01234568"]


@pytest.mark.parametrize(
    "text",
    [
        "CRD42020123456",
        "GENBANK/AB12345678, Dryad 10.5061/dryad.12345",
        "NCT0123456 and NCT012345678 and NCT00000000",
        "a distinct 12345678",
        "NTR1 and p75 NTR 100 and NTR 25.5%",
        "10.1136/bmjopen-2015-001234-12",
        "RBR-related",
        "the compound NL9320 and ethics approval NL12345.041.14",
        "NTR NL1234.041.14",
        "given PER 100-20 min",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert registry.find_numbers(text) == []
    assert registry.mask_numbers(text) == text


@pytest.mark.parametrize("number", ["NCT99999999", "NCT12345678", "ISRCTN00000000", "DRKS00000000"])
def test_a_placeholder_is_no_trial_number(number):
    assert registry.find_numbers(f"Trial registration: {number}.") == []


def test_a_list_may_give_the_prefix_once():
    numbers = registry.find_numbers("NCT01234561, 01234562 and 01234563, 20190304")
    assert numbers == ["NCT01234561", "NCT01234562", "NCT01234563"]


@pytest.mark.parametrize(
    ("background", "ending", "expected"),
    [
        ("An earlier pilot trial (NCT99000001) showed benefit.", "", []),
        ("SIM-1 (NCT99000001) showed benefit.", "Trial registration: NCT99000002.", [2]),
        ("SIM-1 (NCT99000001) showed benefit.", "Trial registration: NCT99000001.", [1]),
        ("SIM-1 (NCT99000001) is an ongoing trial.", "", [1]),
        ("This is a post hoc analysis of a previous trial (NCT99000001).", "", [1]),
        ("We pooled SIM-1 (NCT99000001) and SIM-2.", "Trial registration: NCT99000002.", [1, 2]),
        ("This is SIM-1 (NCT99000001).", "A phase 3 trial (NCT99000002) is under way.", [1]),
        ("Pain is common.", "SIM-1 is an ongoing trial (NCT99000001).", [1]),
        ("Pain is common.", "A larger trial is planned. (Funded by Sim; NCT99000001.)", [1]),
    ],
)
def test_the_number_of_an_earlier_or_later_trial_is_ignored(read, background, ending, expected):
    abstract = f"{background} METHODS: We randomised 40 adults. CONCLUSIONS: Pain fell. {ending}"
    [record] = read(build_ris(AB=abstract))
    assert get_values(record["registrations"], "number") == [f"NCT9900000{n}" for n in expected]
