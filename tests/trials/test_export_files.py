"""What holds for every format: encodings, directories, limits, and any bytes at all."""

import gzip

import docx
import pytest
import rispy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from evimart.errors import InputError
from evimart.io import text as text_files
from evimart.trials import collection, parsing
from evimart.trials.cache import RecordCache
from evimart.trials.duplicates.articles import assign_articles
from evimart.trials.reading import splitting
from tests.trials.samples import (
    build_article,
    build_article_set,
    build_ris,
    get_values,
    read_record_rows,
    save_file,
)

NAME = "Café – naïve"
EXPORTS = {
    "RIS": build_ris(TI=NAME) * 40,
    "MEDLINE": "".join(f"PMID- {n}\nTI  - {NAME}\n\n" for n in range(1, 41)),
    "PubMed XML": build_article_set(*(build_article(n, NAME) for n in range(1, 41))),
    "EndNote XML": "<xml><records>"
    + f"<record><titles><title>{NAME}</title></titles></record>" * 40
    + "</records></xml>",
    "Table": "Title,Authors\n" + f"{NAME},Xsim A\n" * 40,
    "JSON lines": f'{{"title": "{NAME}"}}\n' * 40,
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("cp1252", "\r\n")],
)
def test_any_encoding_and_line_ending_in_blocks(read, monkeypatch, name, encoding, newline):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 202)
    content = EXPORTS[name].replace("\n", newline).encode(encoding)
    records = read(gzip.compress(content) if newline == "\n" else content)
    assert get_values(records, "format", "title", "problem") == [(name, NAME, None)] * 40


def test_a_directory_may_hold_other_files(tmp_path):
    export = save_file(tmp_path, build_ris(), "search.ris")
    strays = {
        "results.duckdb": b"\x01\0\0\0DUCK\0",
        "decisions.csv": "article_id_a,article_id_b,decision,title_a\npmid:1,pmid:2,same,Knees\n",
        "records.csv": "file,title,pmid,matched_by\na.ris,Knees,1,PMID\n",
        "articles.csv": "article_id,cluster_id,pmid,title\npmid:1,1,1,Knees\n",
        "grouped.ris": build_ris(DP="evimart"),
        "notes.txt": "Title\nAsk about the authors",
        "figure.png": b"\x89PNG\0",
        "~$search.xlsx": b"\x05lock\0",
        "strategy.txt": "1 exp Knee/\n2 (knee or hip).kw,ti,ab.\n3 1 and 2",
        "page.html": "<html><head><title>Notes</title></head></html>",
        "analysis.Rmd": "---\ntitle: Knees\nauthor: Xsima\n---\n",
        "analysis.py": "@dataclass(frozen=True)\nclass Study: ...\n",
        "patients.csv": "patient,age\n1,2\n",
        "empty.ris": "",
    }
    for name, content in strays.items():
        save_file(tmp_path, content, name)
    rows = collection.read_records([tmp_path, export]).to_pylist()
    assert sum(row["status"] == "skipped" for row in rows) == len(strays)
    assert [row["file"] for row in rows if row["record_id"]] == [str(export)]
    assert len(read_record_rows(tmp_path / "grouped.ris")) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("patient,age\n1,2\n", "is not a search export"),
        (b"%PDF-1.7\0\xff", "is not a text file"),
        (gzip.compress(build_ris().encode())[:-9], "is a damaged gzip file"),
    ],
)
def test_a_file_that_is_no_export_is_named(read, content, message):
    with pytest.raises(InputError, match=f"export.txt {message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_ris().encode("utf-16-le"), "search.ris is not a text file"),
        (build_article_set(build_article(1))[:-60], "No record can be read.*search.ris, record 1"),
    ],
)
def test_a_search_that_would_go_missing_is_refused(tmp_path, content, message):
    save_file(tmp_path, content, "search.ris")
    with pytest.raises(InputError, match=message):
        read_record_rows(tmp_path)


def save_document(path, lines):
    if path.suffix == ".docx":
        document = docx.Document()
        for line in lines:
            document.add_paragraph(line)
        return document.save(path)
    writer, content = PdfWriter(), StreamObject()
    page = writer.add_blank_page(600, 800)
    font = {"/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    resources = DictionaryObject({NameObject(key): NameObject(name) for key, name in font.items()})
    for key in ("/F1", "/Font"):
        resources = DictionaryObject({NameObject(key): resources})
    page[NameObject("/Resources")] = resources
    text = "".join(f"({line}) Tj 0 -14 Td " for line in lines)
    content.set_data(f"BT /F1 10 Tf 20 780 Td {text} ET".encode())
    page.replace_contents(content)
    return writer.write(path)


@pytest.mark.parametrize("name", ["results.pdf", "results.docx"])
def test_a_document_stops_the_run_only_if_it_starts_with_references(tmp_path, name):
    save_file(tmp_path, build_ris(), "search.ris")
    save_file(tmp_path, b"%PDF-1.7\0", "damaged.pdf")
    save_document(tmp_path / name, ["Simulin for knees", "doi:10.5555/a", "NCT99000001"])
    assert len(read_record_rows(tmp_path)) == 1
    save_document(tmp_path / name, [f"Xsima A. Knees. Sim Med. 2020;7:{n}." for n in range(6)])
    with pytest.raises(InputError, match=f"{name} lists references"):
        read_record_rows(tmp_path)


def test_a_directory_without_exports_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no search export"):
        read_record_rows(tmp_path)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (splitting, "MAX_RECORD_CHARACTERS", "line 161: a record is longer than 39"),
        (splitting, "MAX_FILE_BYTES", "holds over 39 bytes"),
        (parsing, "MAX_RECORDS", "past 39 records"),
    ],
)
def test_limits(read, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 39)
    with pytest.raises(InputError, match=message):
        read(gzip.compress((EXPORTS["RIS"] + build_ris(AB="x" * 100) * 2).encode()))


@pytest.mark.parametrize("name", ["RIS", "MEDLINE"])
def test_too_large_a_search_is_refused_before_it_is_read(read, monkeypatch, name):
    monkeypatch.setattr(collection, "MIN_PRECOUNT_BYTES", 0)
    monkeypatch.setattr(parsing, "MAX_RECORDS", 40)
    assert len(read(EXPORTS[name])) == 40
    monkeypatch.delattr(collection, "expand_archives")
    with pytest.raises(InputError, match="past 40 records"):
        read(EXPORTS[name] * 2)


def test_cached_records_equal_parsed_ones_until_their_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(collection, "MIN_CACHED_BYTES", 0)
    deletion = "<DeleteCitation><PMID>2</PMID></DeleteCitation>"
    paths = [
        save_file(tmp_path, build_article_set(build_article(1), build_article(2)), "1.xml"),
        save_file(tmp_path, build_article_set(build_article(1, "Revised"), deletion), "2.xml"),
    ]

    def read_cached(paths):
        return collection.read_records(paths, cache=RecordCache(tmp_path))

    expected, reversed_order = map(collection.read_records, (paths, paths[::-1]))
    assert expected["status"].to_pylist()[:3] == ["replaced", "deleted", "read"]
    assert read_cached(paths) == expected
    with monkeypatch.context() as patch:
        patch.setattr(collection, "parse_export", lambda *_: pytest.fail("parsed again"))
        assert (read_cached(paths), read_cached(paths[::-1])) == (expected, reversed_order)
    save_file(tmp_path, build_article_set(build_article(3)), "2.xml")
    assert read_cached(paths) == collection.read_records(paths)
    assert len(list(tmp_path.glob(".evimart/records/*"))) == 2


def test_a_small_file_that_expands_without_end(read, monkeypatch):
    monkeypatch.setattr(text_files, "MIN_SIZE_LIMIT_BYTES", 1000)
    with pytest.raises(InputError, match="holds over"):
        read(gzip.compress(build_ris(AB="x" * 1_000_000).encode()))


PIECES = st.sampled_from(
    ["\n", "\r", "<", "&", "&#xD800;", "&#0;", "\\ud800", "ER  -", "\nTY  - ", "\nPMID- ", "٣", "²"]
) | st.text(max_size=4)


@settings(
    max_examples=80,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    name=st.sampled_from([name for name in EXPORTS if name != "Table"]),
    edits=st.lists(st.tuples(st.integers(100, 500), st.integers(0, 20), PIECES), max_size=4),
)
def test_damage_stays_local(tmp_path, name, edits):
    text = EXPORTS[name]
    for start, length, piece in edits:
        text = text[:start] + piece.replace("\0", "") + text[start + length :]
    table = collection.read_records([save_file(tmp_path, text)])
    records = [row for row in table.to_pylist() if row["status"] == "read" and row["record_id"]]
    assert get_values(records, "title").count(NAME) >= 40 - 3 * len(edits)
    assert len(assign_articles(table.from_pylist(records, table.schema))) == len(records)


REAL = {
    **{"pubmed.nbib": 84, "central.ris": 936, "embase.ris": 271, "scopus.ris": 272, "wos.ris": 124},
    **{"pubmed_2019_style.xml": 292, "pubmed_old_citations.nbib": 92, "pubmed.csv": 51},
    **{"pubmed_small.xml": 10, "endnote.xml": 179, "covidence.csv": 362},
    **dict.fromkeys(["endnote.ris.txt", "zotero.ris", "ovid_psycinfo.ris", "proquest.ris"], 6),
}


@pytest.mark.parametrize("name", REAL)
def test_real_exports_are_read_whole(shared, name):
    records = read_record_rows(next((shared / "data" / "exports").rglob(name)))
    assert len(records) == REAL[name]
    assert not any(get_values(records, "problem"))
    assert all(record["title"] or record["abstract"] for record in records)


def test_titles_and_authors_agree_with_rispy(shared):
    path = shared / "data" / "exports" / "zotero.ris"
    expected = [(" ".join(entry["title"].split()), entry["authors"]) for entry in rispy.load(path)]
    assert get_values(read_record_rows(path), "title", "authors") == expected
