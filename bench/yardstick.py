#!/usr/bin/env python3
"""Times each job file-to-file in Millrace, DuckDB and Polars, in turns, and checks that the answers agree.

Needs `duckdb` on PATH and a Python with polars and numpy (`run` beside this file provides them).
A job is jobs/NAME.mr, NAME.sql and NAME.py; each runs in its data folder and writes out.csv.
Polars is timed inside its process, without Python's start-up; the others as whole processes.
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

POLARS = """
import polars as pl, sys, time
t = time.perf_counter()
exec(open(sys.argv[1]).read())
print(time.perf_counter() - t)
"""
PEERS = ("duckdb", "polars")


@dataclass
class Engine:
    command: list[str]
    seconds: list[float] = field(default_factory=list)
    peak_mb: int = 0

    def run(self, folder: Path, times_itself: bool) -> None:
        (folder / "out.csv").unlink(missing_ok=True)
        with tempfile.TemporaryDirectory() as scratch:  # an empty cache: `mrc run` pays for compiling each time
            peak = Path(scratch, "peak")
            cache = {"XDG_CACHE_HOME": scratch} if self.command[1:2] == ["run"] else {}
            began = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%M", "-o", str(peak), *self.command],
                cwd=folder,
                env=os.environ | cache,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            took = time.perf_counter() - began
            if done.returncode:
                sys.exit(f"{folder.name}: {Path(self.command[0]).name} failed: {done.stderr.strip()[-300:]}")
            self.peak_mb = max(self.peak_mb, int(peak.read_text()) // 1024)
        self.seconds.append(float(done.stdout) if times_itself else took)


def prepare(job: str, args: argparse.Namespace, makers: dict[str, Callable[..., None]]) -> Path:
    folder: Path = args.data / f"{job}-x{args.scale:g}-seed{args.seed}"
    if not (folder / ".complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        makers[job](np.random.default_rng(args.seed), args.scale, folder)
        (folder / ".complete").touch()
    return folder


def measure(job: str, folder: Path, args: argparse.Namespace) -> dict[str, Engine]:
    source = args.suite.resolve() / "jobs" / job
    engines = {
        "duckdb": Engine(["duckdb", "-bail", "-f", f"{source}.sql"]),
        "polars": Engine([sys.executable, "-c", POLARS, f"{source}.py"]),
    }
    if args.mrc:
        mrc = str(args.mrc.resolve())
        engines["run"] = Engine([mrc, "run", f"{source}.mr"])
        if not args.no_build:
            subprocess.run([mrc, "build", f"{source}.mr", "-o", "job"], cwd=folder, check=True)
            engines["built"] = Engine([str(folder / "job")])
    expected = None
    for turn in range(args.runs):
        for name, engine in engines.items():
            engine.run(folder, times_itself=name == "polars")
            if turn == 0:
                answer = pl.read_csv(folder / "out.csv", infer_schema_length=100_000)
                expected = answer if expected is None else expected
                try:
                    assert_frame_equal(answer, expected, check_dtypes=False, rel_tol=1e-9)
                except AssertionError as difference:
                    sys.exit(f"{difference}\n{job}: {name} disagrees with duckdb")
    return engines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="default: all that Millrace supports")
    parser.add_argument("--varied", action="store_true", help="default to the jobs of other shapes")
    parser.add_argument("--mrc", type=Path, help="the compiler; without it only the peers run")
    parser.add_argument("--no-build", action="store_true", help="time `mrc run` alone")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--need", type=float, default=0.0, help="fail where a job's ratio is below this")
    parser.add_argument("--suite", type=Path, default=Path(__file__).parent, help="folder with inputs.py and jobs/")
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    args = parser.parse_args()

    spec = importlib.util.spec_from_file_location("suite_inputs", args.suite / "inputs.py")
    assert spec and spec.loader
    suite = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(suite)

    ratios: dict[str, float] = {}
    for job in args.jobs or (suite.VARIED if args.varied else suite.SUPPORTED):
        folder = prepare(job, args, suite.MAKERS | suite.VARIED)
        size = sum(f.stat().st_size for f in folder.iterdir() if f.name not in ("out.csv", "job"))
        engines = measure(job, folder, args)
        median = {name: statistics.median(engine.seconds) for name, engine in engines.items()}
        row = "  ".join(f"{name} {median[name]:6.2f} s {engine.peak_mb:5} MB" for name, engine in engines.items())
        best_peer = min(median[peer] for peer in PEERS)
        for name in ("run", "built"):
            if name in median:
                ratios[job] = best_peer / median[name]
                row += f"  {name} {ratios[job]:.2f}x"
        print(f"{job:11}{size / 1e6:5.0f} MB  {row}", flush=True)
    if ratios:
        worst = min(ratios, key=lambda job: ratios[job])
        mean = statistics.geometric_mean(ratios.values())
        print(f"against the faster peer: geometric mean {mean:.2f}x, worst {worst} {ratios[worst]:.2f}x")
        sys.exit(ratios[worst] < args.need)


if __name__ == "__main__":
    main()
