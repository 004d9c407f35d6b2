"""Run bib-dedupe on one table, in an environment of its own. `benchmarks.duplicates` calls it.

Prints JSON: the clusters as row indices, and the seconds from reading the file to clustering.
"""

import json
import multiprocessing
import os
import sys
import time

import pandas as pd
from bib_dedupe.bib_dedupe import block, cluster, match, prep


def main() -> None:
    multiprocessing.set_start_method("fork")  # so that os.times counts its workers
    start, start_cpu = time.perf_counter(), sum(os.times()[:4])
    records = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
    records = records.rename(columns={"type": "ENTRYTYPE"})
    records["ID"] = [f"r{index}" for index in range(len(records))]
    pairs = match(block(prep(records, verbosity_level=0), verbosity_level=0), verbosity_level=0)
    clusters = [[int(name[1:]) for name in names] for names in cluster(pairs, verbosity_level=0)]
    seconds, cpu_seconds = time.perf_counter() - start, sum(os.times()[:4]) - start_cpu
    print(json.dumps({"clusters": clusters, "seconds": seconds, "cpu_seconds": cpu_seconds}))


if __name__ == "__main__":
    main()
