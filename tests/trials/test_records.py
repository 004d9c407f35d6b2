import pytest

from evimart.trials.names import parse_authors, split_authors
from evimart.trials.reading.citation import Citation
from evimart.trials.records import normalize_citation


@pytest.mark.parametrize(
    ("given", "people", "groups"),
    [
        ("Xsima AB", ["Xsima, AB"], []),
        ("van der Xsim A.B. Jr", ["van der Xsim, A.B."], []),
        ("A. B. Xsima", ["Xsima, A. B."], []),
        ("Xsima Ann B", ["Xsima Ann B"], []),
        ("Xsima A//Xsimb B", ["Xsima, A", "Xsimb, B"], []),
        ("Xsima A; for the SIM Investigators", ["Xsima, A"], ["SIM Investigators"]),
        ("Group, Simulin Study", [], ["Group, Simulin Study"]),
        ("Center, Ann", ["Center, Ann"], []),
        ("et al.; Anonymous; ???; Nct,; NCT99000001,", [], []),
    ],
)
def test_authors(given, people, groups):
    assert parse_authors([given]) == (people, groups)


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"title": "Correction of anaemia in dialysis"}, "article"),
        ({"title": "Retraction of the eyelid after surgery"}, "article"),
        ({"title": "Author Correction: Simulin for pain"}, "erratum"),
        ({"title": "Corrigendum to “Simulin for pain”"}, "erratum"),
        ({"title": "Simulin for pain (vol 3, pg 17, 2017)"}, "erratum"),
        ({"title": "Retraction Note: Simulin for pain"}, "retraction"),
        ({"title": "Expression of Concern: Simulin"}, "expression_of_concern"),
        ({"publication_types": ["Journal article; Conference proceeding"]}, "conference_abstract"),
        ({"issue": "Suppl 2", "pages": "S99-100"}, "conference_abstract"),
        ({"issue": "Suppl 2", "pages": "S121-9"}, "article"),
        ({"journal": "medRxiv : the preprint server"}, "preprint"),
        ({"title": "Simulin: a meta-analysis of randomised trials"}, "review"),
        ({"journal": "Cochrane Database of Systematic Reviews"}, "review"),
        ({"journal": "Cochrane Database Syst Rev"}, "review"),
        ({"title": "Simulin: a randomised trial and meta-analysis"}, "article"),
        ({"publication_types": ["Review", "Randomized Controlled Trial"]}, "article"),
        (
            {"journal": "Sim Med", "links": ["https://clinicaltrials.gov/study/NCT99000001"]},
            "article",
        ),
        ({"links": ["https://clinicaltrials.gov/study/NCT99000001"]}, "registry_entry"),
    ],
)
def test_kinds(fields, kind):
    assert normalize_citation(Citation(**{"title": "Simulin"} | fields))["kind"] == kind


def test_a_retracted_article_is_no_notice():
    record = normalize_citation(
        Citation(title="RETRACTED: Simulin", abstract="[No abstract available]")
    )
    assert (record["kind"], record["is_retracted"], record["abstract"]) == ("article", True, None)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Xsima AB, Xsim Lopez C", ["Xsima, AB", "Xsim Lopez, C"]),
        ("Xsima A. B.Xsimb C.van Xsim D.", ["Xsima, A. B.", "Xsimb, C.", "van Xsim, D"]),
        ("Xsima, A.B., Xsimb, C.", ["Xsima, A.B.", "Xsimb, C."]),
        ("Xsima, Ann and Xsimb, Bo", ["Xsima, Ann", "Xsimb, Bo"]),
        ("Xsima, Ann B.; ", ["Xsima, Ann B."]),
    ],
)
def test_lists_of_authors(cell, expected):
    assert split_authors(cell) == expected
