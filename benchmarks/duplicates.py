"""Deduplication beside bib-dedupe, on four labelled searches: python -m benchmarks.duplicates

A duplicate is found if its record is merged with another of its labelled article. A false merge
joins two labelled articles. Both tools get the same table without its labels, and are timed from
reading it to clustering.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.cluster.hierarchy import DisjointSet

from benchmarks.measure import SHARED
from evimart.trials.collection import read_records
from evimart.trials.duplicates.articles import assign_articles
from evimart.trials.duplicates.comparison import Comparison, Level
from evimart.trials.duplicates.profile import Profile, build_profiles
from evimart.trials.kinds import NOTICES

SEARCHES = ("stroke", "diabetes", "digital_work", "respiratory")
PEER = ("uv", "run", "--quiet", "--no-project", "--python", "3.14", "--with", "bib-dedupe==0.11.0")


def run_evimart(path: Path) -> tuple[pa.Table, pa.Table, dict[str, float]]:
    start, start_cpu = time.perf_counter(), time.process_time()
    records = read_records([path])
    records = records.filter(pc.field("record_id").is_valid() & (pc.field("status") == "read"))
    assignments = assign_articles(records)
    cost = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - start_cpu}
    return records, assignments, cost


def run_peer(path: Path, row_count: int) -> tuple[list[int], dict[str, float]]:
    script = Path(__file__).with_name("duplicates_peer.py")
    command = [*PEER, "python", "-I", str(script), str(path)]
    output = subprocess.run(command, cwd=path.parent, stdout=subprocess.PIPE, check=True).stdout
    result = json.loads(output.splitlines()[-1])
    clusters = list(range(row_count))
    for cluster in result["clusters"]:
        for index in cluster:
            clusters[index] = min(cluster)
    return clusters, {"seconds": result["seconds"], "cpu": result["cpu_seconds"]}


def score_clusters(labels: Sequence[str], clusters: Sequence[object]) -> dict[str, float]:
    cell_count = len(set(zip(labels, clusters, strict=True)))
    return {
        "duplicates": len(labels) - len(set(labels)),
        "found": len(labels) - cell_count,
        "false": cell_count - len(set(clusters)),
    }


def is_separate_publication(a: Profile, b: Profile) -> bool:
    """Test for what evimart keeps apart on purpose: a notice, or another journal or location."""
    pair = Comparison(a, b)
    if (a.kind in NOTICES) != (b.kind in NOTICES):
        return True
    if pair.pages is Level.DIFFERENT:
        return Level.DIFFERENT in (pair.volume, pair.doi, pair.journal)
    return pair.journal is pair.volume is Level.DIFFERENT


def count_deliberate_misses(
    labels: Sequence[str], clusters: Sequence[object], records: pa.Table
) -> int:
    """Count the missed duplicates whose every pair of records is of separate publications."""
    parts: dict[str, dict[object, list[Profile]]] = defaultdict(lambda: defaultdict(list))
    for profile in build_profiles(records):
        index = profile.record_id - 1
        parts[labels[index]][clusters[index]].append(profile)
    miss_count = 0
    for members in parts.values():
        sets = DisjointSet(members)
        for a, b in product(members, repeat=2):
            if not all(is_separate_publication(*pair) for pair in product(members[a], members[b])):
                sets.merge(a, b)
        miss_count += sets.n_subsets - 1
    return miss_count


def measure_search(name: str, directory: Path, has_peer: bool) -> dict[str, dict[str, float]]:
    table = pd.read_csv(
        SHARED / "data" / "duplicates" / f"{name}.csv.gz", dtype=str, keep_default_na=False
    )
    labels = list(table.pop("article"))
    table.to_csv(path := directory / f"{name}.csv", index=False)
    records, assignments, cost = run_evimart(path)
    rows = {row["record_id"]: row for row in assignments.to_pylist()}
    clusters = [rows[n]["article_id"] if n in rows else n for n in range(1, len(labels) + 1)]
    queue = {
        frozenset((row["article_id"], rows[near_match["record_id"]]["article_id"]))
        for row in rows.values()
        for near_match in row["near_matches"]
    }
    deliberate = count_deliberate_misses(labels, clusters, records)
    own = score_clusters(labels, clusters) | cost | {"deliberate": deliberate, "queued": len(queue)}
    if not has_peer:
        return {"evimart": own}
    peer_clusters, peer_cost = run_peer(path, len(labels))
    return {"evimart": own, "bib-dedupe": score_clusters(labels, peer_clusters) | peer_cost}


def print_row(search: str, tool: str, row: dict[str, float]) -> None:
    own = f"{row['deliberate']:12.0f}{row['queued']:8.0f}" if tool == "evimart" else ""
    print(
        f"{search:14}{tool:11}{row['duplicates']:11.0f}{row['found']:7.0f}"
        f"{row['found'] / row['duplicates']:8.1%}{row['false']:7.0f}"
        f"{row['seconds']:9.1f}{row['cpu']:7.1f}{own}"
    )
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="Skip bib-dedupe.")
    options = parser.parse_args()
    totals: dict[str, Counter] = defaultdict(Counter)
    print(
        f"{'search':14}{'tool':11} duplicates  found   share  false  seconds  CPU s"
        "  on purpose  queued"
    )
    with tempfile.TemporaryDirectory() as directory:
        for name in SEARCHES:
            for tool, row in measure_search(name, Path(directory), not options.no_peer).items():
                print_row(name, tool, row)
                totals[tool].update(row)
    for tool, total in totals.items():
        print_row("all", tool, dict(total))
    print("On purpose: labelled duplicates that are a notice, or in another journal or location.")


if __name__ == "__main__":
    main()
