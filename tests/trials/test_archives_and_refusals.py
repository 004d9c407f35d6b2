"""Which files of a directory or archive are read, skipped or refused."""

import gzip
import zipfile

import openpyxl
import pytest

from evimart.errors import InputError
from evimart.trials.collection import read_records
from tests.trials.samples import (
    build_ris,
    read_record_rows,
    save_file,
)


def test_zip_archives_and_copies(tmp_path):
    with zipfile.ZipFile(tmp_path / "exports.zip", "w") as archive:
        archive.writestr("../batch 1.ris", build_ris(TI="First"))
        archive.writestr("more/batch 2.ris.gz", gzip.compress(build_ris(TI="Second").encode()))
        archive.writestr("readme.txt", "Searched in May.")
        archive.writestr("__MACOSX/._batch 1.ris", b"\0")
    save_file(tmp_path, build_ris(TI="First"), "unzipped.ris")
    rows = read_records([tmp_path]).to_pylist()
    assert [row["title"] for row in rows if row["record_id"]] == ["First", "Second"]
    files = [row for row in rows if not row["record_id"]]
    assert [(row["file"].removeprefix(f"{tmp_path}/"), row["status"]) for row in files] == [
        ("exports.zip/batch 1.ris", "read"),
        ("exports.zip/more/batch 2.ris.gz", "read"),
        ("exports.zip/readme.txt", "skipped"),
        ("unzipped.ris", "skipped"),
    ]
    assert "has the same content as" in files[-1]["problem"]


def test_an_error_names_the_member_of_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "exports.zip", "w") as archive:
        archive.writestr("a.csv", 'Title,Authors\n"Knees,Xsima A\nHips,"B" C\n')
    with pytest.raises(InputError, match=r"exports\.zip/a\.csv"):
        read_records([tmp_path])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("summary.txt", "1: Xsima A. Knees. Sim Med.\nPMID: 7"),
        ("references.txt", "Xsima, A. (2021). Knees. Sim Med, 14(2), 101-109.\n" * 3),
        ("pmids.txt", "31234567\n31234568\n31234569\n"),
        ("register.csv", "Id,Name\n" + "".join(f"DRKS9900000{n},Knees\n" for n in range(3))),
        ("mods.xml", "<mods><titleInfo><title>Knees</title></titleInfo></mods>"),
        ("csl.json", '[\n{"id": 1, "title": "Knees"}\n]'),
        ("api.json", '{"results": [{"title": "Knees"}]}'),
        ("german.csv", "Titel;Autoren\nKnie;Xsima A\n"),
        ("titles.csv", "Title,Year\nKnees,2021\n"),
        ("labelled.txt", "Title: Knees\nAbstract: Pain fell.\n"),
        ("ovid.txt", "<1>\nTitle\n  Knees\n"),
        ("search.ris", "Session expired"),
        ("search.txt", build_ris().encode("utf-16-le")),
        ("search.xlsx", "not a workbook"),
        ("search.zip", "not an archive"),
        ("library.enl", b"\0"),
        ("search.bib", "@article{a, title = {Unclosed\n"),
    ],
)
def test_a_file_that_may_hold_records_stops_the_run(tmp_path, name, content):
    save_file(tmp_path, build_ris(), "a.ris")
    save_file(tmp_path, content, name)
    with pytest.raises(InputError, match=name):
        read_records([tmp_path])


def test_a_library_with_some_of_evimarts_records_is_read(tmp_path):
    save_file(tmp_path, build_ris(DP="evimart") + build_ris(TI="New"), "library.ris")
    assert len(read_record_rows(tmp_path)) == 2


def test_evimarts_own_files_are_ignored(tmp_path):
    save_file(tmp_path, build_ris(), "a.ris")
    for name in ("previous-results/1/export/a.ris", "export/trials.studies.ris", "report.html"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        save_file(tmp_path, build_ris(TI=name), name)
    assert read_records([tmp_path], output_directory=tmp_path).num_rows == 2


def test_a_sheet_of_records_without_a_known_header_stops_the_run(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Title", "Authors"], ["Knees", "Xsima A"]):
        workbook.active.append(row)
    workbook.create_sheet("Embase").append(["Titel", "Autoren"])
    workbook.save(tmp_path / "search.xlsx")
    with pytest.raises(InputError, match="sheet 'Embase' may hold records"):
        read_records([tmp_path])
