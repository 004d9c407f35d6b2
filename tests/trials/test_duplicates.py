from collections import defaultdict
from itertools import permutations

import pyarrow.compute as pc
import pytest
from lxml import etree

from evimart.demo.literature import write_search
from evimart.errors import InputError
from evimart.trials.collection import read_records
from evimart.trials.duplicates.articles import assign_articles
from evimart.trials.review.decisions import DuplicateDecision
from tests.trials.samples import TITLE, build_ris, save_file

PAPER = {"AU": "Xsima, Ann", "JF": "Journal of Simulated Medicine", "PY": 2019, "VL": 7, "SP": 120}
NO_LOCATION = {"VL": None, "SP": None}
ABSTRACT = {"M3": "Conference abstract", "DO": "10.5555/meeting"}
RANGE = {"SP": 120, "EP": 129}
CONFERENCE = "Journal of Simulated Medicine. Conference: 9th Simulated Meeting"
DOI = {"DO": "10.5555/a"}
SUPPLEMENT = {"IS": "Suppl 1"}
OTHER_TITLE = {"TI": "Walking for hip pain in older women: a cohort study"}
OTHER_AUTHOR = {"AU": "Simother, Bo"}
ACCENTED = {"TI": f"Sjögren’s β {TITLE}", "AU": "Xsímü, A"}


def build_entry(number):
    return {"JF": f"https://trialsearch.who.int/?TrialID={number}", "AU": None, **NO_LOCATION}


def assign_records(path, decisions=()):
    records = read_records([path]).filter(pc.field("record_id").is_valid())
    assignments = {row["record_id"]: row for row in assign_articles(records, decisions).to_pylist()}
    return [row | assignments[row["record_id"]] for row in records.to_pylist()]


def assign_changes(directory, changes, decisions=()):
    path = save_file(directory, "".join(build_ris(**PAPER | change) for change in changes))
    return assign_records(path, decisions)


def assign_ids(directory, *changes):
    return [row["article_id"] for row in assign_changes(directory, changes)]


SAME = {
    "copies": ({}, {}),
    "case, accents and punctuation": ({}, {"TI": f"[{TITLE.upper()}].", "AU": "Xsíma A"}),
    "spelling": ({}, {"TI": TITLE.replace("randomised", "randomized")}),
    "Greek letters": ({"TI": f"β-{TITLE}"}, {"TI": f"beta {TITLE}"}),
    "ahead of print": ({}, {"JF": "J Simul Med", "PY": 2018, **NO_LOCATION}),
    "a reference count": ({}, {"TI": f"{TITLE}. [Review] [43 refs]"}),
    "an erratum's note": ({}, {"TI": f"{TITLE}.[Erratum appears in Sim. 2020 Note: X [added]]"}),
    "a language": ({}, {"TI": f"[{TITLE}] LA: Chi"}),
    "a subtitle, without a DOI": ({}, {"TI": TITLE.partition(":")[0]}),
    "a translation, without a DOI": (RANGE, RANGE | {"TI": "Simulin gegen Knieschmerz"}),
    "swapped names": ({}, {"AU": "Ann, Xsima"}),
    "a misread letter": ({"AU": "Xsimïlova, T."}, {"AU": "Xsim?lova, T."}),
    "a conference suffix": ({"SP": None}, {"JF": CONFERENCE, "SP": None}),
    "a supplement's number for the volume": ({}, {"VL": "1)"}),
    "a supplement's page": ({"SP": "S120"}, {"SP": "Suppl-9"}),
    "pages that a spreadsheet made a date": ({"SP": "3-12"}, {"SP": "12-Mar"}),
    "an article number": ({"SP": "e0143396"}, {"SP": "1-12"}),
    "a wrong issue number": tuple(
        {"TI": "Knee pain", "IS": issue, "SP": 884, "EP": 889} for issue in (7, 8)
    ),
    "a plus sign": ({"TI": f"NAD+ {TITLE}"}, {"TI": f"NAD plus {TITLE}", "SP": None}),
    "a journal's subtitle": tuple(
        {"JF": f"medRxiv{mark} the preprint server", **NO_LOCATION} for mark in (":", " :")
    ),
    "an article number before its volume": ({"SP": 101263}, {"SP": 101263, "PY": 2018, "VL": None}),
    "two wordings of an erratum": (
        {"TI": f"Erratum: {TITLE}"},
        {"TI": f"{TITLE} (vol 3, pg 1, 2017)"},
    ),
    "a second DOI for one citation": (DOI, {"DO": "10.5556/b"}),
    "a DOI in one": (DOI, {}),
    "a DOI as an address": (DOI, {"DO": "https://doi.org/10.5555/A", "PY": 2021, **NO_LOCATION}),
    "a dropped subtitle": (DOI, DOI | {"TI": TITLE.partition(":")[0]}),
    "a translation": (DOI | {"TI": f"[{TITLE}]"}, DOI | {"TI": "Simulin gegen Knieschmerz"}),
    "a PMID": ({"PM": 1}, {"PM": 1, "TI": "Simulin gegen Knieschmerz", **NO_LOCATION}),
    "a PMID that a spreadsheet rounded": ({"PM": 33100000}, {"PM": 33123456}),
    "a placeholder DOI": ({"DO": "10.0000/0000", "SP": None}, DOI),
    **{
        f"a DOI followed by {suffix}": (DOI, {"DO": f"10.5555/a{suffix}", **NO_LOCATION})
        for suffix in ("/full", "/abstract", ".pdf", "?via=ihub", "#sec1", ";10.5555/a")
    },
    **{
        f"pages as the date {date}": ({"SP": "9-12"}, {"SP": date})
        for date in ("12. Mrz", "12-mars", "12-dic", "12.09.2019", "12月9日")
    },
    "an issue as a date": ({"IS": "1-2", "SP": None}, {"IS": "02.01.2019", "SP": None}),
    "UTF-8 decoded as Windows-1252": (
        ACCENTED,
        {tag: text.encode().decode("cp1252") for tag, text in ACCENTED.items()},
    ),
    "a registry entry": (
        build_entry("NCT99000001"),
        build_entry("NCT99000001") | {"TI": "Renamed"},
    ),
}
DIFFERENT = {
    "PMIDs": ({"PM": 1} | DOI, {"PM": 2} | DOI),
    "DOIs": (DOI, {"DO": "10.5555/b", "SP": None}),
    "versions": (DOI, {"DO": "10.5555/a.pub2"}),
    "issues": ({"IS": 1, "SP": None}, {"IS": 2, "SP": None}),
    "a column on one page of each issue": tuple({"TI": "From the editor", "IS": n} for n in (1, 2)),
    "two papers in issues paginated from 1": (RANGE | {"IS": 1}, RANGE | {"IS": 2, "TI": "Hips"}),
    "a reply on the same page": ({}, {"TI": f"{TITLE}: authors' reply"}),
    "a subgroup's abstract on the same page": (
        {"IS": "Suppl 1"},
        {"IS": "Suppl 1", "TI": f"{TITLE}, in the subgroup of older women with diabetes"},
    ),
    "corrections on one page": ({"TI": "Department of Error", "AU": None},) * 2,
    "anonymous items": tuple({"AU": None, "SP": None, "AB": text} for text in ("One.", "Two.")),
    "hypo and hyper": tuple({"TI": f"{TITLE} of {p}glycaemia"} for p in ("hypo", "hyper")),
    "an abstract in the paper's own volume": (RANGE, {"JF": CONFERENCE, "SP": None}),
    "journals with one first word": ({"JF": "Pain", **NO_LOCATION}, {"JF": "Pain Care"}),
    "a wrong PMID": ({"PM": 1}, {"PM": 1, "TI": "Hips", "AU": "Xsimb, B", "SP": 9}),
    "a paper's PMID on its abstract": ({"PM": 1}, {"PM": 1, "VL": 5} | ABSTRACT),
    "one team's abstracts under a PMID": ({"PM": 1}, {"PM": 1, "SP": 140} | OTHER_TITLE),
    "one page's abstracts under a PMID": (
        {"PM": 1} | SUPPLEMENT,
        {"PM": 1} | SUPPLEMENT | OTHER_TITLE,
    ),
    "one meeting's PMID and DOI": ({"PM": 1} | DOI, {"PM": 1} | DOI | OTHER_TITLE | OTHER_AUTHOR),
    "a letter and its reply under a PMID": (
        {"PM": 1} | DOI,
        {"PM": 1, "TI": f"{TITLE}: reply", "SP": 121} | DOI | OTHER_AUTHOR,
    ),
    "two letters under a DOI": (DOI | {"EP": 121}, DOI | {"EP": 121} | OTHER_AUTHOR),
    "a placeholder PMID": ({"PM": 99999999}, {"PM": 99999999, "SP": None} | OTHER_TITLE),
    "a placeholder DOI": ({"DO": "10.0000/0"}, {"DO": "10.0000/0", "PY": 2015, "VL": 3}),
    "a later time point in one issue": (
        {"IS": 2, "SP": None},
        {"IS": 2, "SP": None, "TI": f"{TITLE}: 2-year results"},
    ),
    **{
        f"{ends[1]} on one page": tuple(SUPPLEMENT | {"TI": f"{TITLE} {end}"} for end in ends)
        for ends in (("", "at week 52"), ("in smokers", "in non-smokers"), ("arm A", "arm K"))
    },
    "one meeting's DOI": (ABSTRACT, ABSTRACT | {"TI": TITLE.replace("knee", "hip")}),
    "an untyped meeting's DOI": (DOI, DOI | {"TI": TITLE.replace("knee", "hip"), "SP": None}),
    "an abstract and its paper": ({"M3": "Conference abstract", **NO_LOCATION}, {}),
    "two meetings": (
        {"JF": "Pain Congress", **NO_LOCATION},
        {"JF": "Knee Congress", **NO_LOCATION},
    ),
    "a preprint": ({"JF": "medRxiv", **NO_LOCATION}, {}),
    "parts": ({"TI": f"{TITLE}, part I"}, {"TI": f"{TITLE}, part II"}),
    "men and women": ({"TI": f"{TITLE} of men"}, {"TI": f"{TITLE} of women"}),
    "an erratum with its article's DOI": (DOI, DOI | {"TI": f"Erratum: {TITLE}", "SP": 900}),
    "a letter under the same title": ({}, {"AU": "Xsimb, B", "SP": 121}),
    "replies": ({"TI": "Reply", "AB": "One."}, {"TI": "Reply", "AB": "Two.", "SP": 121}),
    "later years": (NO_LOCATION, {"PY": 2020, **NO_LOCATION}),
    "other trials": ({"AB": "NCT99000001"}, {"AB": "NCT99000002"}),
    "an entry and its paper": (build_entry("NCT99000001"), {"AB": "NCT99000001"}),
    "countries": (build_entry("EUCTR2015-001234-12-DE"), build_entry("EUCTR2015-001234-12-FR")),
}


@pytest.mark.parametrize("case", SAME)
def test_duplicates_become_one_article(tmp_path, case):
    assert len(set(assign_ids(tmp_path, *SAME[case]))) == 1


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_articles_stay_two(tmp_path, case):
    assert len(set(assign_ids(tmp_path, *DIFFERENT[case]))) == 2


def test_a_bare_record_joins_no_two_articles_in_any_order(tmp_path):
    for changes in permutations([{"PM": 1}, {"PM": 2}, {}]):
        assert set(assign_ids(tmp_path, *changes)) == {"pmid:1", "pmid:2"}


def test_an_id_does_not_depend_on_the_rest_of_the_search(tmp_path):
    assert (
        assign_ids(tmp_path, {"TI": "Hips"}, {"AU": "Xsima AB"})[1] == assign_ids(tmp_path, {})[0]
    )


def test_an_id_is_that_of_format_version_1(tmp_path):
    assert assign_ids(tmp_path, {}) == ["citation:7fd02fa4b57e92"]


def test_a_better_id_keeps_the_earlier_one_among_the_identifiers(tmp_path):
    [before] = assign_changes(tmp_path, [{}])
    after, _ = assign_changes(tmp_path, [{}, {"PM": 1}])
    assert after["article_id"] == "pmid:1"
    assert set(before["identifiers"]) < set(after["identifiers"])


def test_a_near_match_is_queued_until_it_is_decided(tmp_path):
    changes = [{"PM": 1}, {"SP": 210}]
    rows = assign_changes(tmp_path, changes)
    [near_match] = [match for row in rows for match in row["near_matches"]]
    assert (near_match["similarity"], near_match["reason"][-12:]) == (1, "pages differ")
    for is_duplicate in (True, False):
        decision = DuplicateDecision(1, is_duplicate, ["pmid:1"], [rows[1]["article_id"]])
        first, second = assign_changes(tmp_path, changes, [decision])
        assert (first["article_id"] == second["article_id"]) == is_duplicate
        assert second["matched_by"] == ("reviewer" if is_duplicate else None)
        assert first["near_matches"] == second["near_matches"] == []


def test_a_decision_parts_one_record_from_its_article(tmp_path):
    for changes in permutations([{"PM": 1}, {"PM": 1, "AN": "parted"}, {"AB": "Text."}]):
        rows = {row["accession"]: row for row in assign_changes(tmp_path, changes)}
        key = rows["parted"]["record_key"]
        decision = DuplicateDecision(1, False, [key], rows[None]["identifiers"])
        parted = assign_changes(tmp_path, changes, [decision])
        assert [row["accession"] for row in parted if key in row["identifiers"]] == ["parted"]
        assert len({row["article_id"] for row in parted}) == 2


def test_contradictory_decisions_name_their_rows(tmp_path):
    decisions = [
        DuplicateDecision(row, row < 3, [f"pmid:{a}"], [f"pmid:{b}"])
        for row, (a, b) in enumerate([(1, 2), (2, 3), (1, 3)], 1)
    ]
    with pytest.raises(InputError, match="row 2 merges records that row 3"):
        assign_changes(tmp_path, [{"PM": pmid} for pmid in (1, 2, 3)], decisions)


def test_many_abstracts_under_one_doi(tmp_path):
    abstracts = [ABSTRACT | {"TI": f"{TITLE} {number}"} for number in range(100)]
    actual = assign_ids(tmp_path, *abstracts, *abstracts)
    assert actual[:100] == actual[100:]
    assert len(set(actual)) == 100


def test_the_simulated_search(tmp_path):
    truth = write_search(tmp_path, trials=400, seed=5)
    actual = {(row["url"], row["article_id"]) for row in assign_records(tmp_path)}
    assert len(actual) == len(truth) == len({article_id for _, article_id in actual})


def test_a_library_whose_duplicates_its_owners_marked(shared):
    """Every copy of a duplicated article has the caption, and no other record does."""
    path = shared / "data" / "exports" / "endnote.xml"
    marks = [record.find("caption") is not None for record in etree.parse(path).iter("record")]
    articles = defaultdict(list)
    for row, is_marked in zip(assign_records(path), marks, strict=True):
        articles[row["article_id"]].append(is_marked)
    assert all(copies == [len(copies) > 1] * len(copies) for copies in articles.values())
