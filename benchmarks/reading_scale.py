"""How reading, deduplication and screening grow with size: python -m benchmarks.reading_scale

The records are simulated. The goal is ten times the records in at most 12 times the CPU time.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import pyarrow as pa

from evimart.trials.collection import read_records
from evimart.trials.duplicates.articles import assign_articles
from evimart.trials.screening.matching import import_screening
from tests.trials.samples import TEMPLATES

ICTRP_TRIAL = "<Trial><TrialID>NCT{n:08}</TrialID><Public_title>{title}</Public_title></Trial>\n"
RAYYAN_ROW = '{title},{n},"RAYYAN-INCLUSION: {{""A""=>""Included""}}"\n'
FORMATS = TEMPLATES | {
    "ICTRP XML": ("<Trials_downloaded_from_ICTRP>", ICTRP_TRIAL),
    "Rayyan CSV": ("title,pubmed_id,notes\n", RAYYAN_ROW),
}


def write_exports(directory: Path, record_count: int) -> dict[str, Path]:
    random = Random(1)
    words = ["".join(random.choices("abcdeiklmnoprstu", k=7)) for _ in range(5_000)]
    titles = {n: " ".join(random.sample(words, 9)) for n in range(1, record_count + 1)}
    contents = {
        name: header + "".join(template.format(n=n, title=title) for n, title in titles.items())
        for name, (header, template) in FORMATS.items()
    }
    contents["ICTRP XML"] += "</Trials_downloaded_from_ICTRP>"
    modules = ({"nctId": f"NCT{n:08}", "briefTitle": title} for n, title in titles.items())
    studies = [{"protocolSection": {"identificationModule": module}} for module in modules]
    contents["ClinicalTrials.gov JSON"] = json.dumps(studies)
    paths = {name: directory / f"{name} {record_count}.txt" for name in contents}
    for name, path in paths.items():
        path.write_text(contents[name], encoding="utf-8")
    return paths


def time_stages(directory: Path, record_count: int) -> dict[str, float]:
    seconds = {}

    def time_stage(name: str, function: Callable[..., pa.Table], *arguments: object) -> pa.Table:
        start = time.process_time()
        table = function(*arguments)
        seconds[name] = time.process_time() - start
        return table

    paths = write_exports(directory, record_count)
    tables = {name: time_stage(name, read_records, [path]) for name, path in paths.items()}
    assert {len(table) for table in tables.values()} == {record_count + 1}  # and the file's row
    records = tables["RIS"][:record_count]
    articles = time_stage("Deduplication", assign_articles, records).sort_by("record_id")
    records = records.append_column("article_id", articles["article_id"])
    time_stage("Screening", import_screening, records, [paths["Rayyan CSV"]], directory)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=2_000, help="the smaller size")
    record_count = parser.parse_args().records
    with tempfile.TemporaryDirectory() as directory:
        sizes = (10, record_count, 10 * record_count)  # the first does the imports
        _, small, large = (time_stages(Path(directory), size) for size in sizes)
    for name, seconds in small.items():
        print(f"{name:25}{seconds:6.2f} s {large[name]:6.2f} s {large[name] / seconds:5.1f} times")


if __name__ == "__main__":
    main()
