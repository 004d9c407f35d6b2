import pytest

from tests.trials.samples import TITLE, build_ris, get_values

NBIB = """
PMID- 11
DP  - 2019 Jan-Feb
TI  - A title that runs
      onto a second line.
LID - 10.5555/a-long
      -doi [doi]
AB  - One part.
{spaces}
      AD - another part.
FAU - Xsima, Ann
AU  - Xsima A
FAU - Xsimb, Bo
AU  - Xsimb B
AD  - Only one place.
CN  - SIM Study Group
SI  - ClinicalTrials.gov/NCT99000001
SI  - CTRI/2021/03/032189
SI  - GENBANK/AB123456
GR  - R01 AG000001/AG/NIA NIH HHS/United States
GR  - 106680/Z/14/Z/WT_/Simulated Trust/United Kingdom
GR  - Simulated Council/United Kingdom
RN  - 0 (Simulin (oral))
MH  - *Knee Joint/surgery
JT  - Simulated medicine

PMID- 12
TI  - Second.
AU  - Xsim Lopez MA Jr
EFR - Sim Med. 2019;1:1. PMID:
      11
""".format(spaces=" " * 6)


@pytest.mark.parametrize("name", ["pubmed.nbib", "pubmed.txt", "pubmed.ris"])
def test_medline_under_any_name(read, name):
    first, second = read(NBIB, name)
    expected = {
        **{"title": "A title that runs onto a second line.", "doi": "10.5555/a-long-doi"},
        **{"abstract": "One part. AD - another part.", "year": 2019, "line": 2},
        **{"authors": ["Xsima, Ann", "Xsimb, Bo"], "affiliations": ["Only one place."]},
        **{"grants": ["R01 AG000001", "106680/Z/14/Z"], "substances": ["Simulin (oral)"]},
        **{"mesh": ["Knee Joint"], "group_authors": ["SIM Study Group"]},
    }
    assert {key: first[key] for key in expected} == expected
    assert get_values(first["registrations"], "number") == ["NCT99000001", "CTRI/2021/03/032189"]
    assert get_values([second], "authors", "kind", "corrects") == [
        (["Xsim Lopez, MA"], "erratum", ["pmid:11"])
    ]


def test_a_medline_record_without_its_pmid_is_kept_apart(read):
    records = read(NBIB.replace("PMID- 12\n", ""))
    assert get_values(records, "pmid", "problem") == [("11", None), (None, "it has no PMID line")]
    assert records[1]["title"] == "Second."


def test_central(read):
    heading = (
        'Record #{} of 2\r\nProvider: Publisher\r\nContent: text/plain; charset="UTF-8"\r\n\r\n'
    )
    paper = build_ris(C3="PUBMED 123,EMBASE 2032924089", SP="5‐9", M3="Journal article")
    entry = build_ris(
        AU="NCT99000001,",
        JA="https://clinicaltrials.gov/show/NCT99000001",
        AB="Extends NCT99000002.",
        M3="Trial registry record",
    )
    paper, entry = read(
        f"{heading.format(1)}{paper}{heading.format(2)}{entry}".replace("- ", "-  ")
    )
    assert get_values([paper], "pmid", "pages", "kind", "line") == [("123", "5-9", "article", 5)]
    assert get_values([entry], "kind", "authors") == [("registry_entry", [])]
    assert get_values(entry["registrations"], "number") == ["NCT99000001"]


def test_ovid(read):
    record = build_ris(
        **{"TI": None, "T1": TITLE, "ID": "123", "DB": "Ovid MEDLINE(R)", "Y1": "2019//"},
        **{"A1": ["Xsima, Ann"], "N2": "Text.", "M2": "Xsima, Ann. Simulated Hospital."},
        PT="Clinical Trial, Phase III, Research Support, N.I.H., Extramural",
        DO="https://dx.doi.org/10.5555/A(1)",
    )
    after = "NL  - Sim Med\n\nLink to the Ovid Full Text or citation: https://example.org\n\n"
    first, second = read(f"1.\n{record}{after}2.\n{record.replace('MEDLINE(R)', 'Embase')}{after}")
    assert get_values([first], "pmid", "year", "doi", "affiliations", "problem") == [
        ("123", 2019, "10.5555/a(1)", ["Simulated Hospital."], None)
    ]
    assert first["publication_types"] == [
        "Clinical Trial, Phase III",
        "Research Support, N.I.H., Extramural",
    ]
    assert second["pmid"] is None


@pytest.mark.parametrize("separator", [" - ", "\u00a0 - ", "  – ", "\t- "])
def test_tags_that_an_editor_has_respaced(read, separator):
    assert read(build_ris(AB="Text.").replace("  - ", separator)) == read(build_ris(AB="Text."))


def test_empty_tags_and_values_on_several_lines(read):
    content = "\ufeffTY  - JOUR\nSP  -\nTI  - A<inf>2</inf> &amp; B\nKW  - One\nTwo\nEP  -\nER  -"
    assert get_values(read(content), "title", "pages", "keywords", "problem") == [
        ("A2 & B", None, ["One", "Two"], None)
    ]


@pytest.mark.parametrize(
    ("tags", "pmid"),
    [
        ({"AN": "123", "DP": "NLM"}, "123"),
        ({"PM": "123 [https://example.org/123]"}, "123"),
        ({"N1": "Special Interest: Pain. PMID: NLM123."}, "123"),
        ({"PM": "29,906,016"}, "29906016"),
        ({"C2": "123", "DB": "Scopus"}, "123"),
        ({"C5": "123", "DB": "Embase"}, "123"),
        ({"AN": "30269312", "PY": 2019}, "30269312"),
        ({"AN": "38269312", "PY": 2004}, None),
        ({"AN": "30269312", "PY": 2019, "DB": "PsycINFO"}, None),
        ({"C2": "PMC123", "ID": "99"}, None),
        ({"UR": "https://pubmed.ncbi.nlm.nih.gov/123/"}, "123"),
        ({"N1": "Comment on: Sim Med. PMID: 123"}, None),
    ],
)
def test_a_number_is_a_pmid_only_on_evidence(read, tags, pmid):
    assert get_values(read(build_ris(**tags)), "pmid") == [pmid]


def test_damaged_ris_records_are_counted(read):
    no_end, no_type = (
        build_ris(TI="Second").replace("ER  - \n", ""),
        build_ris(TY=None, TI="Fourth"),
    )
    records = read(build_ris() + no_end + build_ris(TI=None, PY=2020) + no_type)
    assert get_values(records, "title") == [TITLE, "Second", None, "Fourth"]
    assert [bool(record["problem"]) for record in records] == [False, True, True, False]
    assert get_values(records, "status", "position", "line")[2] == ("unreadable", 3, 8)


def test_records_that_have_run_together_are_reported(read):
    [record] = read(
        build_ris(PY=2019).replace("ER  - ", "") + build_ris(TY=None, TI="Second", PY=2020)
    )
    assert "2 titles" in record["problem"]


def test_endnote_xml(read):
    record = """<record><ref-type name="Conference Proceedings">10</ref-type><contributors><authors>
        <author><style>Xsima, A.</style></author></authors></contributors>
        <auth-address><style>One.&#xD;Two.</style></auth-address>
        <titles><title><style>Of </style><style face="italic">E. coli&#xB;</style></title></titles>
        <dates><year><style>2019</style></year></dates><accession-num>123</accession-num>
        <remote-database-provider>NLM</remote-database-provider></record>"""
    records = read(f"<xml><records>{record}<record><titles></record>{record}</records></xml>")
    assert get_values(records, "status") == ["read", "unreadable", "read"]
    assert get_values(records, "title", "authors", "affiliations", "pmid", "kind")[0] == (
        ("Of E. coli", ["Xsima, A."], ["One.", "Two."], "123", "conference_abstract")
    )


def test_pubmed_csv(read):
    [record] = read(
        "PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI\n"
        '7,Knees,"Xsima AB, Xsim Lopez C; SIM Group.",Sim. 2018 Apr;24(4):12-19.,Sim,2018,\n'
    )
    assert get_values([record], "pmid", "authors", "group_authors", "volume", "issue", "pages") == [
        ("7", ["Xsima, AB", "Xsim Lopez, C"], ["SIM Group"], "24", "4", "12-19")
    ]


def test_covidence_csv_with_semicolons(read):
    records = read(
        "Title;Authors;Abstract;Published Year;Accession Number;Study\n"
        'Knees;"Xsima, A. B.; Xsimb, C.";"Two\nlines";2018;WOS:0001;Xsima 2018\n'
        "Hips;NCT99000001;;2020;CN-01;NCT 2020\n"
    )
    assert get_values(records, "authors", "abstract", "kind", "label") == [
        (["Xsima, A. B.", "Xsimb, C."], "Two lines", "article", None),
        ([], None, "registry_entry", None),
    ]


def test_labelled_json_lines(read):
    line = '{"id": "a", "search": "s", "trial": "T", "title": "???", "year": 2001, "authors": null}'
    records = read(f"{line}\n\n[1]\n")
    assert get_values(records, "topic", "label", "title", "year")[0] == ("s", "T", None, 2001)
    assert get_values(records, "status", "line")[1] == ("unreadable", 3)


def test_ris_lists_wrapped_names_and_book_titles(read):
    group = "The Writing Committee for the International Simulated Knee\nPain Study Group"
    first, second = read(
        build_ris(
            AU=["Xsima,A.J.,Jr", group],
            UR="https://example.org/a; https://pubmed.ncbi.nlm.nih.gov/7/",
            AB="Visits fell.\nER-positive cases were left out.",
        )
        + build_ris(TY="CHAP", BT="Simulated Trials")
    )
    assert get_values([first], "authors", "group_authors", "url", "pmid", "abstract") == [
        (
            *(["Xsima, A.J."], [group.replace("\n", " ")], "https://example.org/a", "7"),
            "Visits fell. ER-positive cases were left out.",
        )
    ]
    assert get_values([second], "title", "journal") == [(TITLE, "Simulated Trials")]
