#!/usr/bin/env python3
"""Counts a message log by route in MongoDB, with Millrace, `$group` and mapReduce, and checks that they agree.

Each reads one collection and writes another, on the server at $MONGO. Then it folds 30 days into a month.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bson
import inputs
import numpy as np
import polars as pl
import pymongo
from suites import JOBS

ROUTE = ["Spcode", "Spname", "Consignid", "Consname", "Region", "Regionname", "Serviceid", "Servicename", "Srctermid"]
PERIOD = {"Logtime": {"$gte": "20120804", "$lt": "20120901"}}
ROLL_UP = """
param target: string
param day: int
reducer total(key, rows) { emit *key, sum([row.count for row in rows]) }
read("day.parquet") |> derive(count=count ?? 0) |> write(target, mode="reduce", key=ROUTE, reducer=total, batch=day)
""".replace("ROUTE", f"[{', '.join(ROUTE)}]")


def seconds_of(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def count_routes(database: Any, address: str, mrc: str, runs: int) -> None:
    script = JOBS["routes"].millrace.replace("log.jsonl", f"{address}.log").replace("out.csv", f"{address}.millrace")
    subprocess.run([mrc, "build", "-e", script, "-o", "job"], check=True)
    group = {"$group": {"_id": {name: f"${name}" for name in ROUTE}, "value": {"$sum": 1}}}
    key = ", ".join(f"{name}: this.{name}" for name in ROUTE)
    blocks = {
        "map": bson.Code(f"function () {{ emit({{{key}}}, 1) }}"),
        "reduce": bson.Code("function (key, values) { return Array.sum(values) }"),
    }
    engines: dict[str, Callable[[], object]] = {
        "Millrace, built": lambda: subprocess.run(["./job"], check=True),
        "`mrc run`": lambda: subprocess.run([mrc, "run", "-e", script], check=True),
        "`$group`": lambda: database.log.aggregate([{"$match": PERIOD}, group, {"$out": "group"}], allowDiskUse=True),
    }
    times = {name: statistics.median(seconds_of(engine) for _ in range(runs)) for name, engine in engines.items()}
    times["mapReduce"] = seconds_of(lambda: database.command("mapReduce", "log", query=PERIOD, out="reduced", **blocks))
    ours = {tuple(row[name] for name in ROUTE): row["count"] for row in database.millrace.find()}
    for theirs in (database.group, database.reduced):
        assert ours == {tuple(row["_id"][name] for name in ROUTE): row["value"] for row in theirs.find()}
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.2f} | {seconds / times['Millrace, built']:.1f} |", flush=True)


def fold_days(address: str, mrc: str, days: int) -> None:
    day = f'read("{address}.millrace") |> drop(_id) |> write("day.parquet")'
    subprocess.run([mrc, "run", "-e", day], check=True)
    subprocess.run([mrc, "build", "-e", ROLL_UP, "-o", "fold"], check=True)
    for target in ("month.parquet", f"{address}.month"):
        commands = [["./fold", "--target", target, "--day", str(number)] for number in range(1, days + 1)]
        times = [seconds_of(partial(subprocess.run, command, check=True)) for command in commands]
        print(f"{target}: day 2 took {times[1]:.2f} s, and day {days} took {times[-1]:.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mrc", type=Path, required=True)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--days", type=int, default=30)
    args = parser.parse_args()
    mrc = str(args.mrc.resolve())
    database: Any = pymongo.MongoClient(os.environ["MONGO"]).bench
    address = f"{os.environ['MONGO']}/bench"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        inputs.routes(np.random.default_rng(1), args.scale, Path())
        for rows in pl.read_ndjson("log.jsonl").iter_slices(100_000):
            database.log.insert_many(rows.to_dicts())
        database.client.admin.command("fsync")
        count_routes(database, address, mrc, args.runs)
        fold_days(address, mrc, args.days)


if __name__ == "__main__":
    main()
