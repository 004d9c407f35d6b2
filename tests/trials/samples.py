"""Building small invented exports, and reading their records and results."""

from evimart.trials.collection import read_records
from tests.support import query

TITLE = "Simulin versus placebo for knee pain in adults: a randomised trial"
# Each format's header, and its record with the fields `title` and `n`.
TEMPLATES = {
    "BibTeX": (
        "Scopus\nEXPORT DATE: 1 May 2024\n\n",
        "@ARTICLE{{key,\n author = {{Xsima, A. and B. van Xsimb}},\n Title = {{{{{title}}}}},\n"
        " journal = {{Sim Med}}, year = 2021, volume = {{14}}, number = {{2}},\n"
        " pages = {{101--109}}, doi = {{10.5555/a\\_{n}}}, pmid = {{{n}}},\n"
        " abstract = {{Pain fell\n by 5\\%.}}\n}}\n\n",
    ),
    "Web of Science text": (
        "FN Clarivate Analytics Web of Science\nVR 1.0\n",
        "PT J\nAU Xsima, A\n   van Xsimb, B\nTI {title}\nSO Sim Med\nAB Pain fell\n   by 5%.\n"
        "PY 2021\nVL 14\nIS 2\nBP 101\nEP 109\nDI 10.5555/a_{n}\nPM {n}\nER\n\n",
    ),
    "Tab-delimited text": (
        "PT\tAU\tTI\tSO\tAB\tPY\tVL\tIS\tBP\tEP\tDI\tPM\n",
        "J\tXsima, A; van Xsimb, B\t{title}\tSim Med\tPain fell by 5%.\t2021\t14\t2\t101\t109"
        "\t10.5555/a_{n}\t{n}\t\n",
    ),
    "Cochrane Library text": (
        "",
        "Record #{n} of 2\nID: CN-0990000{n}\nAU: Xsima A\nAU: van Xsimb B\nTI: {title}\n"
        "SO: Sim Med\nYR: 2021\nVL: 14\nNO: 2\nPG: 101‐109\nPM: PUBMED {n}\nDOI: 10.5555/a_{n}\n"
        "AB: Pain fell\nby 5%.\n\n\n",
    ),
    "Ovid tagged text": (
        "",
        "<{n}. >\nVN  - Ovid Technologies\nDB  - Ovid MEDLINE(R)\nUI  - {n}\nAU  - Xsima A\n"
        "AU  - van Xsimb B\nTI  - {title}\nSO  - Sim Med. 14(2):101-109, 2021 Mar.\n"
        "IS  - 1234-5678\nAB  - Pain fell by 5%.\nDO  - https://dx.doi.org/10.5555/a_{n}\n\n",
    ),
    "EndNote tagged text": (
        "",
        "%0 Journal Article\n%A Xsima, A.\n%A van Xsimb, B.\n%T {title}\n%J Sim Med\n%D 2021\n"
        "%V 14\n%N 2\n%P 101-109\n%R 10.5555/a_{n}\n%M {n}\n%~ PubMed\n%X Pain fell\nby 5%.\n\n",
    ),
    "RefWorks tagged text": (
        "",
        "RT Journal Article\nSR Electronic(1)\nA1 Xsima,A.\nA1 van Xsimb,B.\nT1 {title}\n"
        "JF Sim Med\nYR 2021\nVO 14\nIS 2\nSP 101\nOP 109\nDO 10.5555/a_{n}\nPMID {n}\n"
        "AB Pain fell by 5%.\n\n",
    ),
    "RIS": (
        "",
        "AB  - Pain fell by 5%.\nAU  - Xsima, A.\nAU  - van Xsimb, B.\nDO  - 10.5555/a_{n}\n"
        "EP  - 109\nIS  - 2\nJO  - Sim Med\nPM  - {n}\nPY  - 2021\nSP  - 101\nTI  - {title}\n"
        "TY  - JOUR\nVL  - 14\nER  - \n\n",
    ),
}


def build_ris(**tags):
    """Return one RIS record. A list repeats its tag, and None leaves it out."""
    lines = [
        f"{tag}  - {value}"
        for tag, values in ({"TY": "JOUR", "TI": TITLE} | tags).items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None
    ]
    return "\n".join([*lines, "ER  - ", "", ""])


def build_article(pmid, title=TITLE, inside="", citation="", data="", version=1):
    """Return one PubmedArticle, with additions to its Article, MedlineCitation and PubmedData."""
    return (
        f'<PubmedArticle>\n<MedlineCitation><PMID Version="{version}">{pmid}</PMID>\n'
        f"<Article><ArticleTitle>{title}</ArticleTitle>{inside}</Article>{citation}"
        f"</MedlineCitation>\n<PubmedData>{data}</PubmedData></PubmedArticle>\n"
    )


def build_article_set(*articles, doctype=""):
    body = "".join(articles)
    return f'<?xml version="1.0"?>\n{doctype}<PubmedArticleSet>\n{body}</PubmedArticleSet>'


def save_file(directory, content, name="export.txt"):
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_record_rows(*paths):
    return [row for row in read_records(paths).to_pylist() if row["record_id"]]


def get_values(records, *fields):
    """Return one field of each record, or a tuple of several."""
    rows = [tuple(record[field] for field in fields) for record in records]
    return rows if len(fields) > 1 else [row[0] for row in rows]


def fetch_rows(output_directory, sql):
    return list(query(output_directory, sql).itertuples(index=False, name=None))


def fetch_studies(output_directory):
    """Map each article id to its study's id and label."""
    table = query(
        output_directory,
        "select article_id, study_id, label "
        "from trials.articles join trials.trials using (study_id)",
    )
    return {article_id: tuple(study) for article_id, *study in table.itertuples(index=False)}


def fetch_changes(output_directory, columns="change, article_id"):
    table = query(output_directory, f"select {columns} from trials.changes").astype(object)
    return set(table.where(table.notna(), None).itertuples(index=False, name=None))
