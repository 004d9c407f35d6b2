"""Every format gives the same fields for the same two articles, however the file was saved."""

import csv
import json
import unicodedata

import openpyxl
import pytest

from tests.trials.samples import (
    TEMPLATES,
    build_article,
    build_article_set,
    get_values,
    read_record_rows,
)

TITLES = ['"Simulin" for Sjögren’s knee pain', "Walking for hip pain"]
FIELDS = ("title", "journal", "year", "volume", "issue", "pages", "doi", "abstract", "problem")
ABSTRACT = "Pain fell by 5%."
TABLES = {
    "CENTRAL": "Title|Author(s)|Source|Year|Volume|Issue|Pages|DOI|Abstract|PubMed ID",
    "EBSCO": "Article Title|Author|Journal Title|Publication Date|Volume|Issue|First Page|DOI"
    "|Abstract|PMID",
    "Google Scholar": "Title|Authors|Publication|Year|Volume|Number|Pages|DOI|Abstract|PMID",
    "RefWorks": "Title Primary|Authors, Primary|Periodical Full|Pub Year|Volume|Issue|Start Page"
    "|DOI|Abstract|PMID",
    "OpenAlex": "display_name|authorships.author.display_name|primary_location.source.display_name"
    "|publication_year|biblio.volume|biblio.issue|biblio.first_page|doi|abstract|ids.pmid",
}
AUTHOR_CELLS = {"OpenAlex": "Ann Xsima|Bo van Xsimb", "CENTRAL": "Xsima, A; van Xsimb, B"}
PMID_CELLS = {"OpenAlex": "https://pubmed.ncbi.nlm.nih.gov/{}", "CENTRAL": "PUBMED {}"}


def build_export(name):
    header, template = TEMPLATES[name]
    return header + "".join(template.format(title=t, n=n) for n, t in enumerate(TITLES, 1))


def build_table(name):
    authors = AUTHOR_CELLS.get(name, "Xsima, A., van Xsimb, B.")
    date = '="4/3/2021"' if name == "EBSCO" else "2021"
    return [TABLES[name].split("|")] + [
        [
            *(title, authors, "Sim Med", date, "14", "2", "101-109", f"10.5555/a_{n}", ABSTRACT),
            PMID_CELLS.get(name, "{}").format(n),
        ]
        for n, title in enumerate(TITLES, 1)
    ]


def assert_expected_articles(records):
    assert get_values(records, *FIELDS, "pmid") == [
        (title, "Sim Med", 2021, "14", "2", "101-109", f"10.5555/a_{n}", ABSTRACT, None, str(n))
        for n, title in enumerate(TITLES, 1)
    ]
    for record in records:
        assert [name.partition(", ")[0] for name in record["authors"]] == ["Xsima", "van Xsimb"]


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_text_formats(read, name, encoding, newline):
    records = read(build_export(name).replace("\n", newline).encode(encoding))
    assert_expected_articles(records)
    assert set(get_values(records, "format")) == {name}


@pytest.mark.parametrize("name", TEMPLATES)
def test_concatenated_batches(read, name):
    records = read((build_export(name).encode("utf-8-sig") + b"\n") * 2)
    assert_expected_articles(records[:2])
    assert_expected_articles(records[2:])


@pytest.mark.parametrize("name", TABLES)
def test_vendor_tables(tmp_path, name):
    with (path := tmp_path / "export.csv").open("w", newline="") as file:
        csv.writer(file).writerows(build_table(name))
    assert_expected_articles(read_record_rows(path))


@pytest.mark.parametrize(
    "name", [name for name in TEMPLATES if "text" in name and "Tab" not in name]
)
def test_no_break_spaces_after_tags(read, name):
    content = build_export(name).replace(" Pain fell", "\u00a0Pain fell")
    assert_expected_articles(read(content))


def test_every_sheet_of_a_workbook_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Searched in May"])
    for name in ("CENTRAL", "OpenAlex"):
        sheet = workbook.create_sheet(name)
        for row in build_table(name):
            sheet.append(row)
    workbook.save(tmp_path / "search.xlsx")
    records = read_record_rows(tmp_path)
    assert_expected_articles(records[:2])
    assert_expected_articles(records[2:])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Sim Med. 14 (2) (pp 101-109), 2021. Date of Publication: 2021.", ("14", "2", "101-109")),
        ("Sim Med. Vol.14(2), Mar 2021, pp. 101-109.", ("14", "2", "101-109")),
        ("Sim Med. 14 (no pagination), 2021. Article Number: e7.", ("14", None, "e7")),
        ("Sim Med. 2019:S4, 2021.", ("2019", None, "S4")),
        ("Sim Med. 14(2-3):7-9, November 15, 2021.", ("14", "2-3", "7-9")),
        ("Sim Med January/February 2021;14(2):101-109", ("14", "2", "101-109")),
        ("Sim Med. 2021 Oct 26.", (None, None, None)),
    ],
)
def test_ovid_source_lines(read, source, expected):
    records = read(f"<1>\nUI  - 7\nTI  - Knees\nSO  - {source}\n")
    assert get_values(records, "journal", "year", "volume", "issue", "pages") == [
        ("Sim Med", 2021, *expected)
    ]


def test_ovid_authors_lose_their_roles_and_degrees(read):
    names = ["Xsima, Ann B. [Author; E-mail: a@example.org]", "Xsimb, Bo MD, PhD +", "Xsimc MD"]
    names.append("Xsimd, Di A. Ph.D., FACSM")
    [record] = read(
        "VN  - Ovid Technologies\nTI  - Knees\n" + "".join(f"AU  - {n}\n" for n in names)
    )
    assert record["authors"] == ["Xsima, Ann B.", "Xsimb, Bo", "Xsimc, MD", "Xsimd, Di A."]


def test_bibtex_markup_authors_and_damage(read):
    records = read(
        '@string{sim = "Sim Med"}\n'
        '@article{a, title = {Sj{\\"o}gren: $\\beta$ at 5% of R&D costs $5}, journal = sim,\n'
        "  author = {{SIM Study Group} and Xsima, A, Xsimb, B, and others}}\n"
        "@article{b, title = {Unclosed\n"
        "@inproceedings{c, title = {Hips}, booktitle = {Proceedings}}\n"
    )
    assert get_values(records, "status", "line") == [("read", 2), ("unreadable", 4), ("read", 5)]
    assert get_values(records, "title", "journal", "authors", "group_authors")[0] == (
        (
            "Sjögren: β at 5% of R&D costs $5",
            "Sim Med",
            ["Xsima, A", "Xsimb, B"],
            ["SIM Study Group"],
        )
    )
    assert records[2]["kind"] == "conference_abstract"


def test_web_of_science_bibtex(read):
    [record] = read(
        "@article{ WOS:000999,\nAuthor = {Xsima, Ann and Xsimb, Bo\n   M.},\n"
        "Title = {{The ``SIM{''} trial}},\nGroup-Author = {{SIM Investigators}},\n"
        "Affiliation = {{Xsima, A (Reprint Author), Sim Univ, Leeds, England.\n"
        "   Xsima, Ann; Xsimb, Bo M., Sim Hosp, Dept Knees \\& Hips, York, England.}},\n"
        "Funding-Acknowledgement = {{Sim Fund {[}AG99001,\n   AG99002]; Other Fund}},\n"
        "Unique-ID = {{WOS:000999}},\n}\n"
    )
    assert get_values([record], "title", "authors", "group_authors", "affiliations", "grants") == [
        (
            "The “SIM” trial",
            ["Xsima, Ann", "Xsimb, Bo M."],
            ["SIM Investigators"],
            ["Sim Univ, Leeds, England.", "Sim Hosp, Dept Knees & Hips, York, England."],
            ["AG99001", "AG99002"],
        )
    ]


def test_a_cochrane_reviews_given_names_are_not_taken_for_a_surname(read):
    [record] = read("Record #1 of 1\rID: CD999001\rAU: Xsima Ann B\rTI: Knees\r")
    assert record["authors"] == ["Xsima Ann B"]


@pytest.mark.parametrize(
    "text",
    [
        'Title,Authors,Journal\nÉtude du genou,"Xsimé É, Xsimb B",Médecine\n',
        "PMID- 1\nTI  - Étude du genou\nAU  - Xsimé É\nAU  - Xsimb B\nJT  - Médecine\n",
    ],
)
def test_decomposed_accents_are_composed(read, text):
    records = read(unicodedata.normalize("NFD", text))
    assert get_values(records, "title", "authors", "journal") == [
        ("Étude du genou", ["Xsimé, É", "Xsimb, B"], "Médecine")
    ]


STUDY = {
    "protocolSection": {
        "identificationModule": {
            "nctId": "NCT99000001",
            "briefTitle": "Simulin",
            "officialTitle": "Simulin for knees\\.",  # Markdown
            "acronym": "SIM",
            "secondaryIdInfos": [{"id": "X-1"}, {"id": "2018-009901-11"}, {"id": "NCT99000002"}],
        },
        "statusModule": {"studyFirstPostDateStruct": {"date": "2019-03-04"}},
    }
}
OTHER_IDS = "X-1;2018-009901-11;NCT99000002"
REGISTRY_EXPORTS = {
    "ClinicalTrials.gov list": json.dumps([STUDY], indent=2),
    "ClinicalTrials.gov study": json.dumps(STUDY),
    "ClinicalTrials.gov API": json.dumps({"totalCount": 1, "studies": [STUDY]}),
    "ClinicalTrials.gov CSV": "NCT Number,Study Title,Acronym,Brief Summary,Other IDs,Start Date\n"
    f"NCT99000001,Simulin,SIM,Simulin for knees.,{OTHER_IDS.replace(';', '|')},2019-03\n",
    "ICTRP CSV": "TrialID,Public title,Scientific title,Acronym,Date registration3,Secondary ID\n"
    f"NCT99000001,Simulin,Simulin for knees.,SIM,20190304,{OTHER_IDS}\n",
    "ICTRP XML": "<Trials_downloaded_from_ICTRP><Trial><TrialID>NCT99000001\n </TrialID>"
    "<Public_title>Simulin</Public_title>"
    "<Scientific_title>Simulin for&#x0D;&lt;br&gt;knees.  </Scientific_title>"
    "<Acronym>SIM</Acronym><Date_registration3>20190304</Date_registration3>"
    f"<Secondary_ID>{OTHER_IDS}</Secondary_ID></Trial></Trials_downloaded_from_ICTRP>",
}


@pytest.mark.parametrize("name", REGISTRY_EXPORTS)
def test_registry_exports(read, name):
    [record] = read(REGISTRY_EXPORTS[name])
    assert get_values([record], "kind", "title", "abstract", "year") == [
        ("registry_entry", "Simulin", "Simulin for knees.", 2019)
    ]
    assert (record["acronym"], record["source_type"]) == ("SIM", "register")
    numbers = ["NCT99000001", "2018-009901-11", "NCT99000002"]
    assert get_values(record["registrations"], "number") == numbers


def test_the_eu_clinical_trials_information_system(read):
    [record] = read(
        "Trial number,Protocol code,Title of the trial,Medical conditions,Product,"
        "Primary endpoint,Decision date,Start date,Sponsor/Co-Sponsors\n"
        '2024-599001-22-00,N/A,"Simulin:\na trial",Gout,Simulin,Pain,17/09/2024,16/03/2022,Sim AG\n'
    )
    assert get_values([record], "kind", "source_type", "title", "abstract", "year") == [
        ("registry_entry", "register", "Simulin: a trial", "Simulin Pain", 2024)
    ]
    assert get_values(record["registrations"], "number") == ["2024-599001-22-00"]


def test_cnki_writes_its_volume_tag_in_lower_case_and_its_pages_as_the_last(read):
    records = read("RT Journal Article\nSR 1\nT1 Knees\nYR 2021\nIS 05\nvo 40\nOP 101-109\n")
    assert get_values(records, "issue", "volume", "pages") == [("05", "40", "101-109")]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("ISO-8859-2", "Łódź"), ("windows-1251", "Колено"), ("Shift_JIS", "膝痛")],
)
def test_xml_is_decoded_by_its_declaration(read, encoding, title):
    content = build_article_set(build_article(1, title), build_article(2, f"{title} &eacute;"))
    content = content.replace("?>", f' encoding="{encoding}"?>')
    assert get_values(read(content.encode(encoding)), "title") == [title, f"{title} é"]
    # An editor that saves the file as Unicode leaves the declaration as it was.
    for saved_as in ("utf-8-sig", "utf-16"):
        assert read(content.encode(saved_as))[0]["title"] == title


@pytest.mark.parametrize(
    ("name", "filled"),
    [
        ("cinahl.csv", ("journal", "year", "authors", "doi")),
        ("cochrane.csv", ("journal", "year", "authors", "pmid")),
        ("embase.csv", ("journal", "year", "authors", "doi")),
        ("googlescholar.csv", ("journal", "year", "authors")),
        ("openalex.csv", ("journal", "year", "authors", "doi")),
        ("rayyan.csv", ("journal", "year", "authors", "doi")),
        ("zotero.csv", ("journal", "year", "authors", "doi")),
    ],
)
def test_real_vendor_tables_lose_no_field(shared, name, filled):
    records = read_record_rows(shared / "data" / "exports" / "vendor_tables" / name)
    assert records
    assert all(all(row) for row in get_values(records, "title", *filled))
