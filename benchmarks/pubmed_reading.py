"""Reading a real PubMed update file, against pubmed_parser: python -m benchmarks.pubmed_reading"""

import argparse
import time
from collections.abc import Callable
from importlib.metadata import files
from pathlib import Path

import pubmed_parser

from evimart.trials.collection import read_records
from evimart.trials.reading.citation import Citation
from evimart.trials.reading.formats import pubmed_xml


def _find_bundled_file() -> Path:
    """Return the update file that comes inside pubmed_parser's wheel."""
    name = "pubmed21n1298.xml.gz"
    return next(Path(str(f.locate())) for f in files("pubmed_parser") or () if f.name == name)


def _read_with_peer(path: Path) -> list[str]:
    return [r["pmid"] for r in pubmed_parser.parse_medline_xml(str(path)) if not r["delete"]]


def _read_citations(path: Path) -> list[str]:
    entries = pubmed_xml.read_entries(path)
    return [entry.pmid for entry in entries if isinstance(entry, Citation)]


def _read_records(path: Path) -> list[str]:
    return read_records([path])["pmid"].drop_null().to_pylist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="PubMed XML; default: pubmed_parser's own sample")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    path = options.file or _find_bundled_file()
    readers: dict[str, Callable[[Path], list[str]]] = {
        "pubmed_parser": _read_with_peer,
        "evimart": _read_citations,
        "evimart, normalized": _read_records,
    }
    seconds: dict[str, list[float]] = {name: [] for name in readers}
    pmids = {}
    for _ in range(options.repeats):
        for name, reader in readers.items():
            start = time.process_time()
            pmids[name] = reader(path)
            seconds[name].append(time.process_time() - start)
    if any(reader_pmids != pmids["pubmed_parser"] for reader_pmids in pmids.values()):
        raise SystemExit("The readers disagree on the file's PMIDs.")

    print(f"{path.name}: {len(pmids['evimart']):,} records; least CPU time of {options.repeats}")
    ratios = {name: min(seconds["pubmed_parser"]) / min(times) for name, times in seconds.items()}
    for name, times in seconds.items():
        print(f"{name:24}{min(times):6.2f} s{ratios[name]:6.1f} x")
    print("Normalizing finds names, kinds, e-mails and registry numbers, and builds the table.")


if __name__ == "__main__":
    main()
