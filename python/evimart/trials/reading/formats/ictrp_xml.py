"""The XML export of WHO's International Clinical Trials Registry Platform (ICTRP)."""

from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import Citation, ExportFormat
from evimart.trials.reading.columns import convert_row, map_header
from evimart.trials.reading.xml import Element, XmlFile, get_text


def read_citations(path: Path) -> Iterator[Citation]:
    return XmlFile(path).read_records("Trial", _convert_trial)


def _convert_trial(trial: Element) -> Citation:
    """Map the child elements, which have the names of the columns in ICTRP's CSV export."""
    names = map_header([str(child.tag) for child in trial])
    return convert_row(names, [" ".join(get_text(child).split()) for child in trial])


FORMAT = ExportFormat(
    "ICTRP XML", r"<Trials_downloaded_from_ICTRP[\s/>]", read_citations, b"<Trial>"
)
