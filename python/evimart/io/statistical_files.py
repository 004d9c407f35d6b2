"""Reading SAS, Stata and SPSS files."""

import re
from pathlib import Path

import pyarrow as pa
lazy import pyreadstat

from evimart.errors import InputError
from evimart.io.source import ReadRequest, Source

STATISTICAL_FILE_READERS = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": "sav"}

# A date is a number with a display format, and pyreadstat knows only the most common formats.
_DATETIME_FORMATS = re.compile(r"%-?t[cC]|(DATETIME|DATEAMPM|MDYAMPM|NLDATM|[BE]8601D[NTZ]|DT)")
_DATE_FORMATS = re.compile(
    r"%-?t?d|(DATE|DDMMYY|MMDDYY|MMYY|YYMM|YYMON|YYQ|MONYY|MONNAME|WORDDAT|WEEKDAT|NLDATE|JULIAN"
    r"|MINGUO|EURDFD[DE]|[BE]8601DA|IS8601DA)"
)


def open_statistical_file(request: ReadRequest, path: Path) -> Source:
    read = getattr(pyreadstat, f"read_{STATISTICAL_FILE_READERS[path.suffix.lower()]}")
    try:
        _, metadata = read(path, metadataonly=True)
        columns = request.select_columns(path, metadata.column_names)
        formats = set(filter(None, metadata.original_variable_types.values()))
        datetimes = set(filter(_DATETIME_FORMATS.match, formats))
        frame, _ = read(
            path,
            usecols=columns or None,
            extra_datetime_formats=list(datetimes),
            extra_date_formats=list(filter(_DATE_FORMATS.match, formats - datetimes)),
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        raise InputError(f"{path} can't be read as a {path.suffix} file: {e}.") from None
    cells = {}
    for name in columns:
        column, labels = frame[name], metadata.variable_value_labels.get(name, {})
        values = set(column.dropna()) if labels else set()
        # Codes 1, 2, 3 that all carry labels are categories, not quantities.
        is_category = len(values) > 2 and values <= labels.keys()
        cells[name] = pa.array(column.map(labels) if is_category else column, from_pandas=True)
    return request.load_columns(path, cells, metadata.column_names)
