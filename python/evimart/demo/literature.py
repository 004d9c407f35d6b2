"""A simulated search of two databases, saved as a reviewer would save it."""

import csv
from pathlib import Path
from random import Random

from evimart.demo.literature_trials import CONFERENCE_ABSTRACT, Report, simulate_reports
from evimart.errors import InputError
from evimart.trials.reading.citation import REGISTRY_RECORD
from evimart.trials.search import SIMULATED_URL_PREFIX

DEFAULT_TRIAL_COUNT = 120
_JOURNALS = ("Simulated Medicine", "Simulated Trials", "Annals of Simulated Therapy")


def write_search(
    directory: Path, trials: int = DEFAULT_TRIAL_COUNT, seed: int = 1
) -> dict[str, str]:
    """Write two overlapping RIS files, and return each article's true trial by its URL.

    Args:
        directory: Where to write the files.
        trials: The number of simulated trials.
        seed: The seed of the simulation.
    """
    random, truth = Random(seed), {}
    first, second = [], []
    for serial, report in enumerate(simulate_reports(trials, seed), 1):
        truth[_format_url(serial)] = report.trial
        is_paper = report.type not in (CONFERENCE_ABSTRACT, REGISTRY_RECORD)
        if is_paper:
            first.append(_format_record(report, serial, is_second_database=False))
        if not is_paper or random.random() < 0.4:
            second.append(_format_record(report, serial, is_second_database=True))
    directory.mkdir(parents=True, exist_ok=True)
    for name, records in (("journals", first), ("register", second)):
        random.shuffle(records)
        (directory / f"simulated_{name}.ris").write_text("\n".join(records), encoding="utf-8")
    return truth


def write_search_simulation(output_directory: Path, trials: int, seed: int) -> Path:
    """Write search/, whose path is returned, and search-truth.csv. Nothing is replaced."""
    directory, truth_path = output_directory / "search", output_directory / "search-truth.csv"
    if existing := next(filter(Path.exists, (directory, truth_path)), None):
        raise InputError(f"{existing} already exists. Remove it, or choose another --out.")
    truth = write_search(directory, trials, seed)
    with truth_path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("url", "simulated_trial"), *truth.items()])
    return directory


def _format_url(serial: int) -> str:
    return f"{SIMULATED_URL_PREFIX}{serial}"


def _format_record(report: Report, serial: int, is_second_database: bool) -> str:
    """Format `report` as RIS. The second database has its own spellings, and lacks some DOIs."""
    fields = [
        ("TY", "JOUR"),
        ("TI", f"{report.title}{'' if is_second_database else '.'} [Simulated]"),
        *(("AU", name.rstrip(".") if is_second_database else name) for name in report.authors),
        ("AB", report.abstract),
        ("PY", report.year),
        ("M3", report.type),
        ("UR", _format_url(serial)),
    ]
    if report.type == REGISTRY_RECORD:
        fields.append(("JF", "Simulated Trial Register"))
    else:
        journal = _JOURNALS[serial % len(_JOURNALS)]
        fields += [("JF", journal), ("VL", report.year - 2000), ("SP", serial)]
        if not is_second_database or serial % 2:
            fields.append(("DO", f"10.5555/simulated.{serial}"))
    if not is_second_database:
        fields += [("AD", report.affiliation), *(("KW", word) for word in report.keywords)]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields if value) + "ER  - \n"
