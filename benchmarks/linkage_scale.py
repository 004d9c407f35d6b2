"""Time, memory and accuracy on large searches: python -m benchmarks.linkage_scale

The labelled searches are pooled into one. Beyond their 7,000 articles come simulated copies, in
which names and rare words are enciphered and other words trade places. So a copy has the statistics
of real text, but isn't the twin of its original. Accuracy is that of the real articles.
"""

import argparse
import json
import re
import runpy
import string
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from itertools import count, groupby, islice
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd

from benchmarks.measure import SHARED, Cost, time_program
from evimart.io.results_file import connect_results
from evimart.runner.training import build_training_tables
from evimart.trials.linkage.evaluation import count_links

YARDSTICK = runpy.run_path(str(SHARED / "yardsticks" / "linkage.py"))
GOALS = """\
Goals: 100,000 articles in half the time of 0.2.0 and 4 GB; 10 times the articles in 12 times the
time; 100 more records in a fifth of the time; candidate recall 0.98.
A label holds only within its own search, so link_f1 leaves out links between searches that no
registry numbers decide; strict_f1 counts them as wrong."""
WORD = re.compile(r"[A-Za-z]+|\d+")
ADDED_RECORDS = 100
NUMBERED = "registry number"
MAX_RARE_COUNT = 30  # articles that hold a word
FIXED_WORD_COUNT = 100  # the commonest words, which every copy keeps
BAND_SIZE = 20  # words that are about as common, and trade places

Record = dict[str, Any]


@cache
def pool_records() -> list[Record]:
    """List the real records in whole trials, shuffled, less trials that recur in later searches."""
    seen: set[str] = set()
    trials = []
    for search, records in YARDSTICK["load"]().items():
        for trial, group in groupby(
            sorted(records, key=lambda r: r["trial"]), lambda r: r["trial"]
        ):
            members = list(group)
            own = {record["title"].lower() for record in members}
            own |= {trial} if members[0]["label"] == NUMBERED else set()
            if seen.isdisjoint(own):
                trials.append([record | {"trial": f"{search} {trial}"} for record in members])
            seen |= own
    Random(1).shuffle(trials)
    return [record for members in trials for record in members]


def _simulate_copy(records: list[Record], common: list[str], seed: int) -> Iterator[Record]:
    random = Random(seed)
    letters = "".join(random.sample(string.ascii_lowercase, 26))
    digits = "0" + "".join(random.sample(string.digits[1:], 9))
    cipher = str.maketrans(string.ascii_letters + string.digits, letters + letters.upper() + digits)
    cipher |= {han: han + seed for han in range(0x4E00, 0x9F00)}  # Chinese names
    swaps = {word: word for word in common}
    movable = [word for word in common[FIXED_WORD_COUNT:] if word.isalpha()]
    for start in range(0, len(movable), BAND_SIZE):
        band = movable[start : start + BAND_SIZE]
        swaps.update(zip(band, random.sample(band, len(band)), strict=True))
    for case in (str.upper, str.capitalize):
        swaps |= {case(word): case(swaps[word]) for word in common}

    def encipher(text: str) -> str:
        return WORD.sub(lambda word: swaps.get(word[0]) or word[0].translate(cipher), text)

    for record in records:
        yield (
            record
            | {key: encipher(record.get(key, "")) for key in ("title", "abstract")}
            | {k: [*map(encipher, record.get(k, []))] for k in ("affiliations", "mesh", "keywords")}
            | {"authors": [name.translate(cipher) for name in record.get("authors", [])]}
            | {"id": f"{record['id']}.{seed}"}
        )


def build_large_search(size: int) -> list[Record]:
    real = pool_records()
    texts = (f"{record['title']} {record.get('abstract', '')}".lower() for record in real)
    article_counts = Counter(word for text in texts for word in sorted(set(WORD.findall(text))))
    common = [
        word for word, frequency in article_counts.most_common() if frequency > MAX_RARE_COUNT
    ]
    copies = (record for seed in count(1) for record in _simulate_copy(real, common, seed))
    return [*real[:size], *islice(copies, max(size - len(real), 0))]


def _print_figures(heading: str, figures: dict[str, float]) -> None:
    values = (f"{name} {round(value, 3):,}" for name, value in figures.items())
    print(f"  {heading}: {', '.join(values)}", flush=True)


def _read_clusters(output_directory: Path) -> pd.DataFrame:
    with connect_results(output_directory) as results:
        return results.sql("select doi[9:] as id, cluster_id from trials.articles").df()


def _time_full_run(export: Path) -> Cost:
    cost = time_program("evimart", "trials", export, "--out", export.with_suffix(""))
    clusters = _read_clusters(export.with_suffix(""))
    _print_figures("Full run", {"articles": len(clusters), **asdict(cost)})
    _print_figures("Accuracy", _measure_accuracy(clusters))
    return cost


def _print_relative_cost(full_run: Cost, heading: str, cost: Cost) -> None:
    _print_figures(heading, asdict(cost) | {"ratio_to_full_run": cost.seconds / full_run.seconds})


def _compare_with_full_run(output_directory: Path) -> dict[str, float]:
    """Count the links of the updated results, and those that a full run adds or removes."""
    updated = _read_clusters(output_directory)
    time_program("evimart", "trials", "--no-incremental", "--out", output_directory)
    both = updated.merge(_read_clusters(output_directory), on="id")
    clusters = (both[f"cluster_id_{side}"].to_numpy() for side in "xy")
    shared, incremental, full = count_links(*clusters)
    return {"links": incremental, "full_run_links": full, "differ": incremental + full - 2 * shared}


def _write_exports(export: Path, added: Path, size: int) -> None:
    records = build_large_search(size + ADDED_RECORDS)
    for path, part in ((export, records[:size]), (added, records[size:])):
        path.write_text(YARDSTICK["to_ris"](part), encoding="utf-8")


def _measure_accuracy(result: pd.DataFrame) -> dict[str, float]:
    table = result.merge(
        pd.DataFrame(pool_records())[["id", "search", "trial", "label"]], how="left"
    )
    labelled = table[table["trial"].notna()]
    true = (labelled.groupby("trial")["id"].transform("size") - 1).sum() / 2
    links = labelled.merge(table, on="cluster_id").query("id_x < id_y or trial_y.isna()")
    correct = (links["trial_x"] == links["trial_y"]).sum()
    known = links.query("search_x == search_y or trial_y.isna() or label_x == label_y == @NUMBERED")
    return {
        "split": 1 - correct / true,
        "link_f1": 2 * correct / (true + len(known)),
        "strict_f1": 2 * correct / (true + len(links)),
        "links_to_copies": links["trial_y"].isna().sum(),
    }


def _measure_candidate_recall(export: Path) -> float:
    """Measure the share of same-trial pairs that are scored, in a second, untimed run."""
    with build_training_tables([export], ["int_linkage__candidates"], has_variants=False) as build:
        build.register("truth", pd.DataFrame(pool_records())[["id", "trial"]])
        [(share,)] = build.sql("""
            with labelled as (
                select article, truth.trial from int_linkage__articles
                inner join int_records__articles using (article_id)
                inner join truth on doi = '10.0000/' || truth.id
            )
            select count(article_a) / count(*) from labelled as a
            inner join labelled as b on a.trial = b.trial and a.article < b.article
            left join int_linkage__candidates on article_a = a.article and article_b = b.article
        """).fetchall()
    return share


def _measure_size(export: Path, size: int, options: argparse.Namespace) -> None:
    print(f"{size:,} records, pooled", flush=True)
    out, added = export.with_suffix(""), export.with_name("added.ris")
    _write_exports(export, added, size)
    full_run = _time_full_run(export)
    update = time_program("evimart", "trials", "--add", added, "--out", out)
    _print_relative_cost(full_run, f"Adding {ADDED_RECORDS} records", update)
    if options.other:
        checkout, other_out = options.other.resolve(), export.with_suffix(".other")
        program = checkout / ".venv" / "bin" / "evimart"
        cost = time_program(program, "trials", export, "--out", other_out, cwd=checkout)
        _print_relative_cost(full_run, "The other release", cost)
    if options.compare_update:
        _print_figures("The update beside a full run", _compare_with_full_run(out))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, nargs="+", default=[100, 2_000, 10_000, 100_000])
    parser.add_argument("--recall", action="store_true", help="also count the candidates' links")
    parser.add_argument("--keep", type=Path, help="a directory in which to keep inputs and results")
    parser.add_argument("--other", type=Path, help="a checkout of another release, to time too")
    parser.add_argument(
        "--compare-update", action="store_true", help="compare the update with a full run"
    )
    options = parser.parse_args()
    print(GOALS, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        (directory := (options.keep or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(r | {"doi": f"10.0000/{r['id']}"}) for r in pool_records())
        (separate := directory / "separate.jsonl").write_text("\n".join(lines))
        print("The real articles, each search on its own", flush=True)
        _time_full_run(separate)
        # In ascending order, since a run's peak memory starts at this process's.
        exports = {size: directory / f"{size}.ris" for size in sorted(options.articles)}
        for size, export in exports.items():
            _measure_size(export, size, options)
        for size, export in exports.items() if options.recall else ():
            recall = _measure_candidate_recall(export)
            print(f"{size:,} records: candidate recall {recall:.3f}", flush=True)


if __name__ == "__main__":
    main()
