import csv
import gzip
import io
from datetime import date

import duckdb
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evimart.errors import InputError
from evimart.io import delimited, spellings, tables, text
from evimart.io.conventions import Conventions
from evimart.io.tables import open_table, read_table
from evimart.io.typed import normalize_value

EXPECTED = {
    "patient_id": ["001", "002", "010"],
    "fill_date": [date(2008, 6, 1), date(2008, 6, 21), date(2009, 12, 3)],
    "drug": ["Keppra, XR", "Épitol", "Épitol"],
    "weight": [70.5, None, 1066.25],
    "smoker": [1, 0, 1],
    "code": ["345.10", "0389", "780.39"],
}
NAMES = list(EXPECTED)


def build_csv(delimiter=",", header=NAMES, dates="%Y-%m-%d", weights=None, flags="101", end="\n"):
    columns = {
        **EXPECTED,
        "fill_date": [day.strftime(dates) for day in EXPECTED["fill_date"]],
        "weight": weights or ["70.5", "", "1066.25"],
        "smoker": flags,
    }
    file = io.StringIO()
    rows = [header, *zip(*columns.values(), strict=True)]
    csv.writer(file, delimiter=delimiter, lineterminator=end).writerows(rows)
    return file.getvalue()


def read_patients(path, **conventions):
    table = read_table(path, Conventions(**conventions), text=["patient_id"], keep=NAMES)
    return dict(zip(NAMES, table.to_pydict().values(), strict=True))


def read_column(tmp_path, values, delimiter=",", **conventions):
    path = tmp_path / "one.csv"
    path.write_text("".join(f'k{delimiter}"{value}"\n' for value in ["x", *values]))
    return read_table(path, Conventions(**conventions), keep=["x"])["x"].to_pylist()


FILES = {
    "clean": build_csv().encode(),
    "semicolons and decimal commas": build_csv(";", weights=["70,5", "", "1.066,25"]).encode(),
    "thousands": build_csv(weights=["70.5", "", "1,066.25"]).encode(),
    "tabs": build_csv("\t").encode(),
    "byte-order mark": build_csv().encode("utf-8-sig"),
    "windows": build_csv(end="\r\n").encode("cp1252"),
    "utf-16": build_csv("\t", end="\r\n").encode("utf-16"),
    "old mac": build_csv(end="\r").encode(),
    "mixed line ends": build_csv().replace("\n", "\r\n", 2).encode(),
    "gzip": gzip.compress(build_csv().encode()),
    "headers": build_csv(header=[f" {name.upper().replace('_', ' ')} " for name in NAMES]).encode(),
    "title": ("Extract, June\n,,,,,\n\n" + build_csv()).encode(),
    "sep line": ("sep=;\n" + build_csv(";")).encode(),
    "empty rows": build_csv().replace("\n", "\n,,,,,\n  \n\n").encode(),
    "padded values": build_csv().replace("70.5", " 70.5 ").replace("002", "002\u00a0").encode(),
    "yes and no": build_csv(flags=["Yes", "NO", "y"]).encode(),
    **{word: build_csv(weights=["70.5", word, "1066.25"]).encode() for word in ("NA", "NULL", ".")},
    **{
        shape: build_csv(dates=shape).encode()
        for shape in (
            *("%Y%m%d", "%d%b%Y", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y"),
            *(
                "%Y-%m-%d 23:59:01",
                "%Y-%m-%dT23:30:00-05:00",
                "%d%b%Y:00:00:00",
                "%m/%d/%Y 1:05 PM",
            ),
        )
    },
}


@pytest.mark.parametrize("variant", FILES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, variant):
    path = tmp_path / "it's [a] *directory* é" / "patients.csv"
    path.parent.mkdir()
    path.write_bytes(FILES[variant])
    assert read_patients(path) == EXPECTED


@pytest.mark.parametrize("variant", list(FILES)[:14])
def test_a_large_file_reads_like_a_small_one(tmp_path, monkeypatch, variant):
    monkeypatch.setattr(delimited, "MAX_COPIED_BYTES", 10)
    monkeypatch.setattr(delimited, "_HEAD_CHARACTERS", 150)
    monkeypatch.setattr(text, "BLOCK_BYTES", 18)
    (tmp_path / "patients.csv").write_bytes(FILES[variant])
    assert read_patients(tmp_path / "patients.csv") == EXPECTED


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "dta", "sav", "xpt"])
def test_other_formats_read_like_csv(tmp_path, suffix):
    frame, path = pd.DataFrame(EXPECTED), tmp_path / f"patients.{suffix}"
    {
        "parquet": lambda: frame.to_parquet(path),
        "xlsx": lambda: frame.to_excel(path, index=False, startrow=2),
        "dta": lambda: pyreadstat.write_dta(frame, path),
        "sav": lambda: pyreadstat.write_sav(frame, path),
        "xpt": lambda: pyreadstat.write_xport(frame, path),
    }[suffix]()
    assert read_patients(path) == EXPECTED


def test_a_sheets_numbers_are_not_read_by_the_decimal_mark_of_its_text(tmp_path):
    frame = pd.DataFrame({"stored": [1.234, "NA", 0], "typed": ["0,5", "1.234", 0]})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for conventions in Conventions(), Conventions(decimal_mark="comma"):
        actual = read_table(tmp_path / "t.xlsx", conventions).to_pydict()
        assert actual == {"stored": [1.234, None, 0], "typed": [0.5, 1234, 0]}


def test_labelled_codes_are_categories_and_whole_ids_lose_no_digit(tmp_path):
    frame = pd.DataFrame({"id": [17.0, 100.0, 12345678901.0], "race": [1, 2, 3]})
    labels = {"race": {1: "a", 2: "b", 3: "c"}}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels)
    table = read_table(tmp_path / "t.sav", Conventions(), text=["id"])
    assert table.to_pydict() == {"id": ["17", "100", "12345678901"], "race": ["a", "b", "c"]}


def test_a_directory_is_one_table(tmp_path):
    (tmp_path / "a.csv").write_text("Title\n" + build_csv(), encoding="utf-8")
    (tmp_path / "b.tsv").write_text(build_csv("\t", [n.upper() for n in NAMES]), encoding="utf-8")
    (tmp_path / "_SUCCESS.txt").write_text("")
    twice = {name: values * 2 for name, values in EXPECTED.items()}
    assert read_patients(tmp_path) == twice


def test_only_kept_columns_enter_the_database(tmp_path):
    (tmp_path / "t.csv").write_text("id,ssn,lab_a,label\n1,000-00-0000,2,x\n")
    connection = duckdb.connect()
    open_table(connection, tmp_path / "t.csv", Conventions(), keep=["ID", "lab_*"])
    stored = connection.sql("select column_name from duckdb_columns() where not internal")
    assert stored.fetchall() == [("id",), ("lab_a",)]


def test_a_ambiguous_date_or_number_names_the_key_that_settles_it(tmp_path):
    with pytest.raises(InputError, match="date_order: mdy"):
        read_column(tmp_path, ["6/1/2008", "3/4/2009"])
    assert read_column(tmp_path, ["6/1/2008"], date_order="dmy") == [date(2008, 1, 6)]
    with pytest.raises(InputError, match="date_order"):
        read_column(tmp_path, ["13/1/2008", "1/13/2008", "1/2/2008"])
    for values, delimiter in ((["1,234", "7"], ","), (["1.234", "7"], ";")):
        with pytest.raises(InputError, match="decimal_mark"):
            read_column(tmp_path, values, delimiter)
    assert read_column(tmp_path, ["1.234", "7"], ";", decimal_mark="comma") == [1234, 7]
    assert read_column(tmp_path, ["1.234", "7"]) == [1.234, 7]
    assert read_column(tmp_path, ["$5,796", "$12"]) == [5796, 12]
    assert read_column(tmp_path, ["$1,200.50", "(3.5)", "\u22122", "30-"]) == [
        1200.5,
        -3.5,
        -2,
        -30,
    ]


def test_full_width_digits_are_digits(tmp_path):
    values = ["3", "\uff13", "\uff0d\uff11\uff10\uff0e\uff15"]
    assert read_column(tmp_path, values) == [3, 3, -10.5]
    table = open_table(duckdb.connect(), tmp_path / "one.csv", Conventions())
    numbers = table.connection.sql(f"select {table.build_number_sql('x')} from {table.source}")
    assert numbers.fetchall() == [(3,), (3,), (-10.5,)]
    assert read_column(tmp_path, ["10²", "\uff13"]) == ["10²", "3"]


@pytest.mark.parametrize("shape", ["%m/%d/%y", "%d.%m.%y 8:30", "%d-%b-%y", "%d%b%y:00:00:00"])
def test_two_digit_years_end_at_the_latest_year(tmp_path, shape):
    days = [date(1925, 6, 21), date(1999, 1, 2), date(2000, 2, 29), date(2024, 12, 3)]
    texts = [day.strftime(shape) for day in days]
    with pytest.raises(InputError, match="Set `latest_year`"):
        read_column(tmp_path, texts)
    assert read_column(tmp_path, texts, latest_year=2024) == days


@pytest.mark.parametrize(
    ("suffix", "shape", "count"),
    [
        ("xpt", "MONYY7.", 17_684),
        ("xpt", "WORDDATE18.", 17_684),
        ("xpt", "E8601DN10.", 17_684 * 86_400),
        ("dta", "%tdCCYY-NN-DD", 17_684),
        ("dta", "%tcCCYY-NN-DD", 17_684 * 86_400_000),
    ],
)
def test_a_date_is_known_by_any_display_format(tmp_path, suffix, shape, count):
    path = tmp_path / f"t.{suffix}"
    write = pyreadstat.write_dta if suffix == "dta" else pyreadstat.write_xport
    write(pd.DataFrame({"day": [float(count)]}), path, variable_format={"day": shape})
    table = open_table(duckdb.connect(), path, Conventions())
    days = table.connection.sql(
        f"select {table.build_date_sql('day')} from {table.source}"
    ).fetchall()
    assert days == [(date(2008, 6, 1),)]


def test_a_neighbouring_column_resolves_an_ambiguity(tmp_path):
    (tmp_path / "t.csv").write_text("a;b;c;d\n1,234;0,5;01/02/2008;25/02/2008\n")
    row = read_table(tmp_path / "t.csv", Conventions()).to_pylist()[0]
    assert (row["a"], row["c"]) == (1.234, date(2008, 2, 1))


def test_levels_merge_across_letter_case_but_genotypes_and_sexes_stay(tmp_path):
    assert read_column(tmp_path, ["Male", "MALE ", "Male", "None"]) == ["Male"] * 3 + ["None"]
    assert read_column(tmp_path, ["AA", "Aa", "aa"]) == ["AA", "Aa", "aa"]
    assert read_column(tmp_path, ["Zürich", "Zu\u0308rich"]) == ["Zürich"] * 2
    assert read_column(tmp_path, ["F", "F"]) == ["F", "F"]
    assert read_column(tmp_path, ["Y", "N", "F"]) == ["Y", "N", "F"]  # yes, never, former
    assert read_column(tmp_path, ["T", "f"]) == [1, 0]
    assert {
        normalize_value(value) for value in ("Yes", " TRUE", 1, 1.0, "1,0", "ｙｅｓ", "yes.")
    } == {"1"}
    assert normalize_value(10.0) == "10"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"Title\nid,day\n1,2008-01-01\nsecret\n", "line 4: the row has more or fewer"),
        (b'id,day\n1,"secret\n2,2008-01-01\n', "quotation mark"),
        (b"id,day,DAY\n1,2,3\n", "two columns named|could be any"),
        (b"id,dya\n1,2\n", "no column 'day'. Did you mean 'dya'"),
        (b"id,day\n1,6/21/08\n", "two-digit years"),
        (b"id,day\n1,39600\n", "counts of days"),
        (b"\x00\x01\x02", "not a text file"),
        (gzip.compress(b"id,day\n" * 99)[:-9], "damaged gzip"),
        (b"id,day" + b",x" * 20_000, "the limit is 20,000"),
        (b"id,day\n1," + b"secret" * 2_000_000 + b"\n", "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_cause_without_quoting_a_row(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message) as error:
        open_table(
            duckdb.connect(), tmp_path / "t.csv", Conventions(), ["id", "day"]
        ).build_date_sql("day")
    assert "t.csv" in str(error.value)
    assert "secret" not in str(error.value)


def test_a_small_file_that_would_fill_the_memory_is_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = "x"
    book.save(tmp_path / "t.xlsx")
    pd.DataFrame({"x": range(11)}).to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"x\n" * 99_999))
    monkeypatch.setattr(tables, "MAX_ROWS", 10)
    monkeypatch.setattr(text, "MIN_SIZE_LIMIT_BYTES", 10)
    for suffix, message in ("xlsx", "Cell limit"), ("parquet", "11 rows"), ("gz", "Unzip"):
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / f"t.{suffix}", Conventions())


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "sas7bdat", "duckdb"])
def test_a_damaged_binary_file_is_an_input_error(tmp_path, suffix):
    (tmp_path / f"t.{suffix}").write_bytes(b"not what its name says" * 20)
    with pytest.raises(InputError, match=f"t.{suffix}"):
        read_table(tmp_path / f"t.{suffix}", Conventions())


def test_a_workbook_with_a_damaged_zip_directory_is_an_input_error(tmp_path):
    openpyxl.Workbook().save(path := tmp_path / "t.xlsx")
    content = bytearray(path.read_bytes())
    content[content.index(b"PK\x01\x02") + 6] = 92  # the version needed to unpack it
    path.write_bytes(content)
    with pytest.raises(InputError, match="can't be read as a spreadsheet"):
        read_table(path, Conventions())


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), min_size=1),
    st.lists(st.integers(-(10**10), 10**10), min_size=1),
)
def test_any_date_and_number_survives_each_spelling(days, cents):
    def parsed(sql, texts):
        rows = duckdb.execute(f"select {sql} from (select unnest(?) as v)", [texts]).fetchall()
        return [value for (value,) in rows]

    for order, shape in (("mdy", "{0.month}/{0.day}/{0.year}"), ("dmy", "{:%d.%m.%Y %H:%M}")):
        assert parsed(spellings.build_date_sql("v", order), [shape.format(d) for d in days]) == days
    numbers = [cent / 100 for cent in cents]
    point = [f"{number:,.2f}" for number in numbers]
    comma = [number.translate(str.maketrans(",.", ".,")) for number in point]
    assert parsed(spellings.build_number_sql("v", "point"), point) == numbers
    assert parsed(spellings.build_number_sql("v", "comma"), comma) == numbers


@pytest.fixture(scope="module", params=["csv", "parquet"])
def long_table(request, tmp_path_factory):
    """Long enough to be read in parts, by several threads. Each cell tells its row."""
    path = tmp_path_factory.mktemp("long") / f"patients.{request.param}"
    rows = """
        select printf('%07d', range) as id, range as position,
            format('{:,}', range) || '.5' as cost,
            strftime(date '1900-01-01' + (range // 5)::int, '%d%b%Y') as day
        from range(260_000)
    """
    duckdb.execute(f"copy ({rows}) to '{path}'")
    return path


def test_the_cells_of_a_row_stay_together_in_a_long_table(long_table):
    rows = read_table(long_table, Conventions(), text=["id"]).to_pandas()
    assert (rows.position == rows.index).all()
    assert (rows.id.astype(int) == rows.position).all()
    assert (rows.cost == rows.position + 0.5).all()
    assert (
        (pd.to_datetime(rows.day) - pd.Timestamp("1900-01-01")).dt.days == rows.position // 5
    ).all()


@pytest.mark.parametrize(
    ("kind", "name"), [("text", "id"), ("number", "cost"), ("date", "day"), ("flag", "id")]
)
def test_reading_a_column_keeps_the_order_of_rows(tmp_path, kind, name):
    """DuckDB keeps their order unless it plans a join, which then loses it only now and then."""
    (path := tmp_path / "patients.csv").write_text('id,cost,day\n01,"1,000.5",01JUN2008\n')
    table = open_table(duckdb.connect(), path, Conventions())
    select = f"select {getattr(table, f'build_{kind}_sql')(name)} from {table.source}"
    assert "JOIN" not in table.connection.sql(select).explain()


@pytest.mark.parametrize(("mark", "expected"), [(None, 2.5), ("point", 2.5), ("comma", None)])
def test_a_plain_fraction_is_read_unless_the_mark_is_a_comma(tmp_path, mark, expected):
    (path := tmp_path / "fills.csv").write_text("drug;quantity\na;30\nb;2.50\n")
    table = open_table(duckdb.connect(), path, Conventions(decimal_mark=mark))
    numbers = table.connection.sql(
        f"select {table.build_number_sql('quantity')} from {table.source}"
    )
    assert numbers.fetchall() == [(30,), (expected,)]


@pytest.mark.parametrize(
    "values", [["950", "1.134"], ["0", "1.130", "12.407"], ["$ 950", "$ 1.134"]]
)
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_points_that_may_group_thousands_need_the_decimal_mark(tmp_path, values, delimiter):
    with pytest.raises(InputError, match="decimal_mark"):
        read_column(tmp_path, values, delimiter)
    assert read_column(tmp_path, values, delimiter, decimal_mark="comma")[1] > 1000
    assert read_column(tmp_path, values, delimiter, decimal_mark="point")[1] < 2


@pytest.mark.parametrize("values", [["950", "1.134", "2.5"], ["950", "0.134"], ["1.130", "2.000"]])
def test_points_that_must_be_decimal_need_no_key(tmp_path, values):
    assert read_column(tmp_path, values) == list(map(float, values))


@pytest.mark.parametrize("stray_index", [0, 50, 100])
def test_a_stray_byte_changes_no_other_character(tmp_path, monkeypatch, stray_index):
    monkeypatch.setattr(text, "BLOCK_BYTES", 64)
    rows = ["Sjögren\n".encode()] * 100
    rows.insert(stray_index, "Café\n".encode("cp1252"))
    (tmp_path / "t.csv").write_bytes(b"name\n" + b"".join(rows))
    names = read_table(tmp_path / "t.csv", Conventions())["name"].to_pylist()
    assert names.pop(stray_index) == "Café"
    assert names == ["Sjögren"] * 100


def test_quotation_marks_are_characters_in_an_unquoted_tab_separated_file(tmp_path):
    names = ['"Cold" sore', '5" needle', '"Open', "Plain", 'Close"']
    (path := tmp_path / "t.csv").write_text("id\tname\n" + "".join(f"1\t{n}\n" for n in names))
    table = open_table(duckdb.connect(), path, Conventions(), has_quoted_tabs=False)
    assert table.connection.sql(f"select name from {table.source}").df().name.tolist() == names


@pytest.mark.parametrize("name", ["patients", "it's [a] *table*"])
def test_a_view_of_a_duckdb_files_table_outlives_its_connection(tmp_path, name):
    with duckdb.connect(source := tmp_path / "it's [here].duckdb") as connection:
        connection.execute(
            f'create table "{name}" as select 7 as id; create table b as select 8 id'
        )
    with duckdb.connect(tmp_path / "build.duckdb") as connection:
        table = open_table(connection, source, Conventions(), name=name)
        connection.execute(f"create view ids as from {table.source}")
    with duckdb.connect(tmp_path / "build.duckdb") as connection:
        assert connection.sql("from ids").fetchall() == [(7,)]
