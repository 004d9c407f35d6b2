"""Which rows of a table are records, and what a spreadsheet does to their cells."""

import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evimart.errors import InputError
from tests.trials.samples import (
    get_values,
    read_record_rows,
)

TABLE_HEADER = "Status,Title,Authors,Year,PMID"
OTHER_ROWS = [
    *("Total,,,,66246900", ",Total,,,", ",Grand total:,,2,", ",,TOTAL,2,", ",Total: 2,,,"),
    *("n = 2,,,,", ",,,-,-", ",,,,", TABLE_HEADER),
]


@pytest.mark.parametrize("header", [TABLE_HEADER, "PT\tAU\tTI\tPY\tPM"])
@pytest.mark.parametrize("row", OTHER_ROWS)
def test_totals_blank_rows_and_repeated_headers_are_not_records(read, header, row):
    rows = [",Total hip,,2020,", ",Total,Xsima A,2021,", ",,,,33123450", row]
    text = "\n".join([TABLE_HEADER, *rows, ""]).replace(TABLE_HEADER, header)
    if "\t" in header:
        text = re.sub(r"(?m)^([^,\n]*),([^,\n]*),([^,\n]*),([^,\n]*),", r"\1\t\3\t\2\t\4\t", text)
    expected = [("Total hip", None), ("Total", None), (None, "33123450")]
    assert get_values(read(text), "title", "pmid") == expected


@pytest.mark.parametrize("units", [",,,year,id", ",(text),[names],(yyyy),", ",-,-,yyyy,-"])
def test_a_row_of_units_is_not_a_record(read, units):
    records = read(f"{TABLE_HEADER}\n{units}\n,[Knee pain],,,\n")
    assert get_values(records, "title") == ["[Knee pain]"]


def test_columns_that_are_not_read_may_repeat_or_lack_a_name(read):
    records = read("Custom,Title,,Authors,Custom,\nx,Knee pain,y,Xsima A,z,w\n")
    assert get_values(records, "title", "authors") == [("Knee pain", ["Xsima, A"])]


def test_numbers_and_errors_from_a_spreadsheet(read):
    records = read("Title,Authors,Volume,Pages\nA,,7E+00,5e12\nB,,1.4E+01,#DIV/0!\nC,,NaN,1E+02\n")
    assert get_values(records, "volume", "pages") == [("7", "5e12"), ("14", None), (None, "1E+02")]


def test_quoted_cells_of_tab_delimited_text_may_hold_line_breaks_and_tabs(read):
    records = read(
        'PT\tAU\tTI\tAB\tPY\nJ\tXsima, A\t"Knee\npain"\t"a\n\nb"\t2020\n'
        'J\tXsimb, B\t"Hip\tpain"\tc\t2021\nJ\tXsimc, C\t"Open quote\td\t2022\n'
    )
    assert get_values(records, "title", "abstract", "year", "line", "problem") == [
        ("Knee pain", "a b", 2020, 2, None),
        ("Hip pain", "c", 2021, 6, None),
        ('"Open quote', "d", 2022, 7, None),
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("2021.0,14.0,99100001.0", (2021, "14", "99100001")),
        ("2.021E+03,1.4E+01,9.9100001E+07", (2021, "14", "99100001")),
        ('"20,210,304",１４,"99,100,001"', (2021, "14", "99100001")),
        ("44259,14,9.91E+07", (2021, "14", None)),
    ],
)
def test_numbers_that_a_spreadsheet_formatted(read, cells, expected):
    records = read(f"Title,Date,Volume,PMID\nKnees,{cells}\n")
    assert get_values(records, "year", "volume", "pmid") == [expected]


def test_a_second_header_applies_to_the_rows_below_it(read):
    records = read(
        "Title,Authors,Year\nKnees,Xsima A,2020\n"
        "Author,Publication Year,Article Title\nXsimb B,2021,Hips\n"
    )
    assert get_values(records, "title", "year") == [("Knees", 2020), ("Hips", 2021)]


@pytest.mark.parametrize("row", ["Ankles,Xsimb B,2021,", "Ankles,,,7", "Title,Authors,,"])
def test_records_above_the_header_stop_the_run(tmp_path, read, row):
    lines = [row, "Title,Authors,Year,PMID", "Wrists,Xsima A,2020,"]
    with pytest.raises(InputError, match="has records above its header"):
        read("\n".join(lines))
    workbook = openpyxl.Workbook()
    for line in lines:
        workbook.active.append(line.split(","))
    workbook.save(path := tmp_path / "sorted.xlsx")
    with pytest.raises(InputError, match="has records above its header"):
        read_record_rows(path)


def test_a_caption_above_the_header_is_not_a_record(read):
    records = read("Searched on,1 May 2024,\nTitle,Authors,Year\nWrists,Xsima A,2020\n")
    assert get_values(records, "title") == ["Wrists"]


def test_a_parquet_table_is_read(tmp_path):
    pq.write_table(pa.table({"Title": ["Knees"], "PMID": [7]}), path := tmp_path / "a.parquet")
    assert get_values(read_record_rows(path), "title", "pmid") == [("Knees", "7")]
