#!/usr/bin/env python3
"""Times `mrc submit` beside Spark's DataFrame and PySpark's RDD code, and checks that the answers agree.

All run on one standalone cluster of two workers, from the command's start to its end, and write a folder of CSV.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from engines import execute
from suites import JOBS
from yardstick import prepare

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from cluster import standalone

# The default of 200 partitions is far too many for two cores.
SETTINGS = ["spark.ui.enabled=false", "spark.executor.memory=4g", "spark.sql.shuffle.partitions=8"]
PEERS = ("dataframe", "rdd")


def digest_of(folder: Path) -> tuple[int, int]:
    """The same for the same lines in any order."""
    parts = [part for part in folder.glob("part-*") if part.stat().st_size]
    lines = pl.scan_csv(parts, has_header=False, separator="\t", quote_char=None, schema={"line": pl.String})
    count, total = lines.select(pl.len(), pl.col("line").hash().sum()).collect().row(0)
    return count, total


def measure(name: str, master: str, args: argparse.Namespace) -> None:
    folder = prepare(JOBS[name], args.scale, args)
    (folder / "job.mr").write_text(JOBS[name].millrace.replace('"out.csv"', '"out/", header=false'))
    cluster = ["--master", master, *(word for setting in SETTINGS + args.conf for word in ("--conf", setting))]
    spark = [str(standalone.HOME / "bin/spark-submit"), *cluster, str(Path(__file__).with_name("spark_jobs.py"))]
    commands = {"millrace": [str(args.mrc.resolve()), "submit", "job.mr", *cluster]}
    commands |= {peer: [*spark, peer, name] for peer in args.peers}
    seconds: dict[str, list[float]] = {engine: [] for engine in commands}
    digests = set()
    for turn in range(args.runs):
        for engine, command in commands.items():
            if engine != "millrace" and turn >= args.peer_runs:
                continue
            began = time.perf_counter()
            execute(engine, command, folder, os.environ | standalone.ENVIRONMENT)
            seconds[engine].append(time.perf_counter() - began)
            digests.add(digest_of(folder / "out"))
            shutil.rmtree(folder / "out")
            assert len(digests) == 1, f"{engine} gives other rows for {name}"
    ours, *theirs = (statistics.median(times) for times in seconds.values())
    print(f"| {name} | {ours:.1f} |", *(f"{peer:.1f} | {peer / ours:.1f} |" for peer in theirs), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["wordcount", "resolve", "visits"])
    parser.add_argument("--mrc", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    parser.add_argument("--scale", type=float, default=5.0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--peer-runs", type=int, default=1, help="they take minutes")
    parser.add_argument("--conf", action="append", default=[], help="a setting of Spark's, for all")
    args = parser.parse_args()
    print("| Job | `mrc submit` |", *(f"{peer} | ratio |" for peer in args.peers))
    with tempfile.TemporaryDirectory() as work, standalone.running_cluster(Path(work), "4g") as cluster:
        for name in args.jobs:
            measure(name, cluster.master, args)


if __name__ == "__main__":
    main()
