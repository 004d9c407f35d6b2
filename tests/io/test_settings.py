import pytest

from evimart.errors import InputError
from evimart.io.settings import ExistingPath, Settings, load_settings


class Example(Settings):
    table: ExistingPath | None = None
    code: str = "none"
    max_terms: int = 10
    covariates: tuple[str, ...] = ()


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.yml").write_bytes(text.encode(encoding))
    return load_settings(Example, tmp_path / "study.yml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_values_stay_as_typed_and_paths_start_at_the_file(tmp_path, encoding):
    (tmp_path / "é.csv").touch()
    text = "Table: é.csv\r\ncode: 345.10\r\nMax Terms:\r\ncovariates: [no, 010, '{{ x }}']\r\n"
    assert dict(load(tmp_path, text, encoding)) == {
        "table": tmp_path / "é.csv",
        "code": "345.10",
        "max_terms": 10,
        "covariates": ("no", "010", "{{ x }}"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_term: 3", "unknown key 'max_term'. Did you mean 'max_terms'"),
        ("max_terms: many", "max_terms: .*integer.*'many'"),
        ("table: gone.csv", "gone.csv does not exist"),
        ("code: a\ncode: b", "line 2: .*given twice"),
        ("code: [a", "not valid YAML"),
        ("covariates: [*_lab]", "quotes"),
        ("code: " + "[" * 5000, "nested more than"),
        ("- a", "key: value"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)
