import gzip

import pytest

from tests.trials.samples import (
    TITLE,
    build_article,
    build_article_set,
    get_values,
    read_record_rows,
    save_file,
)


def test_inline_markup_and_every_part_of_the_abstract(read):
    math = '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML"><mml:mi>x</mml:mi></mml:math>'
    inside = (
        f'<Abstract><AbstractText Label="AIM"><b>Big</b> {math} dose.</AbstractText>'
        '<AbstractText Label="RESULTS">P &lt; 0.05 at <mml:mn>10</mml:mn> mg.</AbstractText>'
        "<CopyrightInformation>Ours.</CopyrightInformation></Abstract>"
    )
    other = "<OtherAbstract><AbstractText>Traduction.</AbstractText></OtherAbstract>"
    [record] = read(
        build_article_set(build_article(1, "<i>E. coli</i> and NAD<sup>+</sup>", inside, other))
    )
    assert record["title"] == "E. coli and NAD+"
    assert record["abstract"] == "AIM: Big x dose. RESULTS: P < 0.05 at 10 mg."


def test_the_doi_is_the_articles_own(read):
    own = '<ArticleIdList><ArticleId IdType="doi">10.5555/Own</ArticleId></ArticleIdList>'
    cited = f"<ReferenceList><Reference>{own.replace('Own', 'cited')}</Reference></ReferenceList>"
    invalid = '<ELocationID EIdType="doi" ValidYN="N">10.5555/wrong</ELocationID>'
    records = read(
        build_article_set(
            build_article(1, inside=invalid, data=own + cited), build_article(2, data=cited)
        )
    )
    assert get_values(records, "doi") == ["10.5555/own", None]


def test_authors_dates_and_indexing(read):
    inside = """
        <Journal><JournalIssue><Volume>3</Volume><Issue>2</Issue>
        <PubDate><MedlineDate>Winter 1998-1999</MedlineDate></PubDate></JournalIssue>
        <Title>Simulated Medicine</Title></Journal>
        <Pagination><MedlinePgn>12-9</MedlinePgn></Pagination>
        <AuthorList><Author><LastName>van Xsim</LastName><ForeName>Ann B</ForeName>
        <AffiliationInfo><Affiliation>One.</Affiliation></AffiliationInfo>
        <AffiliationInfo><Affiliation>Two. Ann@example.org.</Affiliation></AffiliationInfo></Author>
        <Author><LastName>Xsimb</LastName><Initials>C</Initials></Author>
        <Author><CollectiveName>SIM Investigators</CollectiveName></Author></AuthorList>
        <DataBankList><DataBank><AccessionNumber>NCT99000001</AccessionNumber></DataBank>
        <DataBank><AccessionNumber>AB123456</AccessionNumber></DataBank></DataBankList>
        <GrantList><Grant><GrantID>R01 SIM1</GrantID></Grant></GrantList>"""
    citation = """
        <CommentsCorrections RefType="ErratumIn"><RefSource>Sim. 1999</RefSource><PMID>9</PMID>
        </CommentsCorrections><MeshHeading><DescriptorName>Knee</DescriptorName></MeshHeading>
        <InvestigatorList><Investigator><LastName>Other</LastName></Investigator></InvestigatorList>"""
    [record] = read(build_article_set(build_article(1, TITLE, inside, citation)))
    expected = {
        **{"pmid": "1", "year": 1998, "journal": "Simulated Medicine", "pages": "12-9"},
        **{"authors": ["van Xsim, Ann B", "Xsimb, C"], "group_authors": ["SIM Investigators"]},
        **{"affiliations": ["One.", "Two. Ann@example.org."], "emails": ["ann@example.org"]},
        **{"grants": ["R01 SIM1"], "mesh": ["Knee"], "corrected_by": ["pmid:9"]},
    }
    assert {key: record[key] for key in expected} == expected
    assert get_values(record["registrations"], "number") == ["NCT99000001"]


def test_a_book_chapter(read):
    book = """<PubmedBookArticle><BookDocument><PMID Version="1">5</PMID><Book>
        <BookTitle>Simulated Reviews</BookTitle><PubDate><Year>2001</Year></PubDate>
        <AuthorList Type="editors"><Author><LastName>Editor</LastName></Author></AuthorList></Book>
        <ArticleTitle>Knee pain</ArticleTitle>
        <AuthorList Type="authors"><Author><LastName>Xsim</LastName></Author></AuthorList>
        </BookDocument></PubmedBookArticle>"""
    assert get_values(
        read(build_article_set(book)), "pmid", "title", "journal", "year", "authors"
    ) == [("5", "Knee pain", "Simulated Reviews", 2001, ["Xsim"])]


def test_update_files_replace_and_delete(tmp_path):
    first = build_article_set(
        build_article(1, "Old"),
        build_article(2),
        build_article(3, "Second", version=2),
        build_article(4),
    )
    deletions = '<DeleteCitation><PMID Version="1">2</PMID><PMID>4</PMID></DeleteCitation>'
    update = build_article_set(build_article(1, "New"), build_article(3, "First"), deletions)
    for number, content in enumerate(
        [first, update, build_article_set(build_article(4, "Restored"))]
    ):
        save_file(tmp_path, gzip.compress(content.encode()), f"pubmed{number}.xml.gz")
    records = read_record_rows(tmp_path)
    assert get_values(records, "status")[:4] == ["replaced", "deleted", "read", "deleted"]
    assert {r["title"] for r in records if r["status"] == "read"} == {"New", "Second", "Restored"}


@pytest.mark.parametrize(
    "damaged",
    [
        build_article(2, "<i>Unclosed"),
        build_article(2).partition("</Article>")[0] + "\n",
        build_article(2).replace("<PubmedArticle>", "<PubmedArt"),
    ],
)
def test_a_damaged_record_costs_no_other(read, damaged):
    records = read(build_article_set(build_article(1), damaged, build_article(3)))
    assert get_values(records, "position", "status") == [
        (1, "read"),
        (2, "unreadable"),
        (3, "read"),
    ]
    assert records[1]["line"] == 7
    assert "PMID 2" in records[1]["problem"]


def test_entities_are_neither_fetched_nor_expanded(read, tmp_path):
    secret = save_file(tmp_path, "private", "secret")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE x [<!ENTITY s SYSTEM "{secret.as_uri()}"><!ENTITY e0 "ha">{laughs}]>'
    content = build_article_set(
        build_article(1, "&s; &e12; caf&eacute; R&D &#x3b2;"), doctype=doctype
    )
    assert get_values(read(content), "title") == ["&s; &e12; café R&D β"]


def test_versions_data_banks_pages_and_invalid_authors(read):
    inside = """
        <Pagination><StartPage>10</StartPage><EndPage>19</EndPage></Pagination>
        <Author ValidYN="N"><LastName>Xsimwrong</LastName></Author>
        <Author><LastName>Xsima</LastName></Author>
        <DataBankName>ISRCTN</DataBankName><AccessionNumber>99000001</AccessionNumber>
        <DataBankName>Dryad</DataBankName><AccessionNumber>99000002</AccessionNumber>"""
    relations = "".join(
        f'<CommentsCorrections RefType="{name}"><PMID>{pmid}</PMID></CommentsCorrections>'
        for pmid, name in enumerate(["UpdateOf", "CommentIn", "RetractedandRepublishedIn"], 2)
    )
    records = read(build_article_set(build_article(1, TITLE, inside, relations)))
    assert get_values(records, "pages", "authors", "version_ids", "is_retracted") == [
        ("10-19", ["Xsima"], ["pmid:2", "pmid:4"], True)
    ]
    assert get_values(records[0]["registrations"], "number") == ["ISRCTN99000001"]
