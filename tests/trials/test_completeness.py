"""A file of which some records would be lost stops the run."""

import json
from itertools import permutations

import pytest

from evimart.errors import InputError
from evimart.trials.reading import completeness
from tests.trials.samples import (
    TEMPLATES,
    build_article,
    build_article_set,
    build_ris,
    get_values,
    read_record_rows,
    save_file,
)


def build_medline(*pmids):
    return "".join(f"PMID- {pmid}\nTI  - Knees {pmid}\nSO  - Sim Med.\n\n" for pmid in pmids)


EXPORTS = {
    **{
        name: header + "".join(template.format(title="Knees", n=n) for n in (1, 2))
        for name, (header, template) in TEMPLATES.items()
    },
    "MEDLINE": build_medline(1, 2),
    "PubMed XML": build_article_set(build_article(1), build_article(2)) + "\n",
    "Table": "Title,Authors,Year\nKnees,Xsima A,2020\nHips,Xsimb B,2021\n",
}


@pytest.mark.parametrize(("first", "second"), list(permutations(EXPORTS, 2)))
def test_two_formats_in_one_file_stop_the_run(read, first, second):
    with pytest.raises(InputError, match=r"export\.txt"):
        read(EXPORTS[first] + EXPORTS[second])


def test_a_ris_record_may_quote_another_format(read):
    records = read(build_ris(N1="Copied:\n@article{a,\n title = {Knees}}") + build_ris())
    assert len(records) == 2


def test_medline_files_joined_without_a_line_break_lose_no_record(read):
    records = read(build_medline(1).rstrip() + build_medline(2))
    assert get_values(records, "pmid") == ["1", "2"]


@pytest.mark.parametrize(
    "content",
    [
        build_ris() + build_ris()[:30],
        EXPORTS["PubMed XML"][:-60],
        EXPORTS["PubMed XML"].replace("</PubmedArticleSet>", ""),
        "<xml><records><record><titles><title>Knees</title></titles></record>",
    ],
)
def test_an_interrupted_download_stops_the_run(read, content):
    with pytest.raises(InputError, match="probably cut off"):
        read(content)


def test_a_cochrane_export_must_reach_its_stated_total(tmp_path):
    for number in (1, 2):
        content = f"Record #{number} of 2\nProvider: Sim\n\n{build_ris(AN=f'CN-0{number}')}"
        save_file(tmp_path, content, f"part {number}.ris")
    assert len(read_record_rows(tmp_path)) == 2
    with pytest.raises(InputError, match="ends at record 1 of 2"):
        read_record_rows(tmp_path / "part 1.ris")


def test_every_page_of_the_registry_api_is_required(tmp_path):
    pages = [{"totalCount": 3, "nextPageToken": "b"}, {"nextPageToken": "c"}, {}]
    paths = []
    for index, page in enumerate(pages):
        identification = {"nctId": f"NCT9900000{index}", "briefTitle": "Simulin"}
        page["studies"] = [{"protocolSection": {"identificationModule": identification}}]
        paths.append(save_file(tmp_path, json.dumps(page), f"{index}.json"))
    assert len(read_record_rows(*paths)) == 3
    for incomplete in (paths[:1], paths[1:2], paths[::2]):
        with pytest.raises(InputError, match="lacks some of the later pages"):
            read_record_rows(*incomplete)


@pytest.mark.parametrize(
    "content", [build_medline(1, 2), "PMID,Title,Authors,Citation\n1,Knees,,\n2,Hips,,\n"]
)
def test_an_export_at_pubmeds_limit_needs_a_second_file(tmp_path, monkeypatch, content):
    monkeypatch.setattr(completeness, "PUBMED_EXPORT_LIMIT", 2)
    save_file(tmp_path, content)
    with pytest.raises(InputError, match="the most that PubMed exports"):
        read_record_rows(tmp_path)
    save_file(tmp_path, build_medline(3), "rest.nbib")
    assert len(read_record_rows(tmp_path)) == 3


def test_a_table_at_the_xls_row_limit_stops_the_run(read, monkeypatch):
    monkeypatch.setattr(completeness, "XLS_RECORD_LIMIT", 2)
    with pytest.raises(InputError, match="row limit"):
        read(EXPORTS["Table"])
