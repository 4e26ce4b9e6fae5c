#!/usr/bin/env python3
"""Times each job file-to-file in Millrace, DuckDB and Polars, in turns, and checks that the answers agree.

Needs `duckdb` on PATH and a Python with polars and numpy (`run` beside this file provides them).
The jobs are in jobs/. Each runs in a folder of its own under DATA/jobs, which keeps its scripts, and its answers if it
fails. Polars is timed inside its process, without Python's start-up; the others as whole processes.
Times are medians in seconds, and a ratio is the faster peer's time divided by Millrace's.
"""

import argparse
import filecmp
import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import format_inputs
import inputs
import numpy as np
import polars as pl
import polars.selectors as cs
import report
import step_inputs
from polars.testing import assert_frame_equal
from suites import FORMATS, JOBS, PEERS, STEPS, VARIED, YARDSTICK, Job

POLARS = """
import polars as pl, sys, time
engine = sys.argv[2]
def write_out(frame):
    if engine == "streaming":
        frame.sink_csv("out.csv")
    else:
        frame.collect(engine=engine).write_csv("out.csv")
t = time.perf_counter()
exec(open(sys.argv[1]).read(), {"pl": pl, "engine": engine, "write_out": write_out})
print(time.perf_counter() - t)
"""
MAKERS = {maker.__name__: maker for maker in inputs.MAKERS + step_inputs.MAKERS + format_inputs.MAKERS}
ROUNDING = 1e-9


class JobFailed(Exception):
    pass


def execute(name: str, command: list[str], folder: Path, environment: dict[str, str] | None = None) -> str:
    """What the command prints."""
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise JobFailed(f"{name} ended with status {done.returncode}\n{done.stderr.strip()[-600:]}")
    return done.stdout


@dataclass
class Engine:
    name: str
    command: list[str]
    seconds: list[float] = field(default_factory=list)
    peak_mb: int = 0

    def run(self, job: Job, folder: Path) -> None:
        """Leaves its answer in answers/NAME."""
        answer = folder / "answers" / self.name
        shutil.rmtree(answer, ignore_errors=True)
        answer.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch:  # an empty cache: `mrc run` pays for compiling each time
            peak = Path(scratch, "peak")
            environment = os.environ | ({"XDG_CACHE_HOME": scratch} if self.name == "run" else {})
            began = time.perf_counter()
            printed = execute(self.name, ["time", "-f", "%M", "-o", str(peak), *self.command], folder, environment)
            took = time.perf_counter() - began
            self.peak_mb = max(self.peak_mb, int(peak.read_text()) // 1024)
        self.seconds.append(float(printed) if self.name == "polars" else took)
        if not (folder / job.output).exists():
            raise JobFailed(f"{self.name} wrote no {job.output}")
        (folder / job.output).rename(answer / job.output)


def prepare(job: Job, args: argparse.Namespace) -> Path:
    """A new folder with links to the job's data set, which is made on first use."""
    variant = f"x{args.scale:g}-seed{args.seed}"
    data: Path = args.data.resolve() / f"{job.inputs}-{variant}"
    if not (data / ".complete").exists():
        data.mkdir(parents=True, exist_ok=True)
        MAKERS[job.inputs](np.random.default_rng(args.seed), args.scale, data)
        (data / ".complete").touch()
    folder = data.parent / "jobs" / f"{job.name}-{variant}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file in data.iterdir():
        if file.stem not in ("job", "out"):  # writing these must not reach through a link
            (folder / file.name).symlink_to(file)
    return folder


def faster_polars(job: Job, script: str, folder: Path) -> Engine:
    (folder / "job.py").write_text(script)
    trials = [Engine("polars", [sys.executable, "-c", POLARS, "job.py", kind]) for kind in ("streaming", "in-memory")]
    if "write_out" in script:
        for trial in trials:
            trial.run(job, folder)
        trials.sort(key=lambda trial: trial.seconds)
    return Engine("polars", trials[0].command)


def engines_for(job: Job, folder: Path, args: argparse.Namespace) -> list[Engine]:
    """Writes the job's scripts into `folder`, and builds Millrace's."""
    engines = []
    if job.duckdb:
        (folder / "job.sql").write_text(job.duckdb)
        engines.append(Engine("duckdb", ["duckdb", "-bail", "-f", "job.sql"]))
    if job.polars:
        engines.append(faster_polars(job, job.polars, folder))
    if args.mrc:
        (folder / "job.mr").write_text(job.millrace)
        mrc = str(args.mrc.resolve())
        engines.append(Engine("run", [mrc, "run", "job.mr"]))
        if not args.no_build:
            execute("mrc build", [mrc, "build", "job.mr", "-o", "job"], folder)
            engines.append(Engine("built", [str(folder / "job")]))
    return engines


def files_in(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def read_answer(answer: Path) -> pl.DataFrame:
    if answer.is_dir():
        parts = [read_answer(file).with_columns(folder=pl.lit(file.parent.name)) for file in files_in(answer)]
        return pl.concat(parts)
    if answer.suffix == ".parquet":
        return pl.read_parquet(answer)
    if answer.suffix in (".json", ".jsonl"):
        return pl.read_json(answer) if answer.suffix == ".json" else pl.read_ndjson(answer)
    return pl.read_csv(answer, infer_schema_length=100_000)


def compare(job: Job, folder: Path, first: str, second: str) -> None:
    """Millrace must give the same bytes however it is run. A peer may spell and round numbers in its own way."""
    paths = [folder / "answers" / name / job.output for name in (first, second)]
    pairs = itertools.zip_longest(files_in(paths[0]), files_in(paths[1]))
    if all(one and other and filecmp.cmp(one, other, shallow=False) for one, other in pairs):
        return
    tolerances = [job.tolerance.get(name, ROUNDING) for name in (first, second) if name in PEERS]
    if not tolerances:
        raise JobFailed(f"{first} and {second} wrote different bytes")
    try:
        answers = [read_answer(path) for path in paths]
        if not job.ordered:
            answers = [answer.sort(pl.all()) for answer in answers]
        if job.tolerance:  # which would otherwise not apply to ints
            answers = [answer.cast({cs.integer(): pl.Float64}) for answer in answers]
        assert_frame_equal(answers[0], answers[1], check_dtypes=False, rel_tol=max(tolerances))
    except (AssertionError, pl.exceptions.PolarsError) as difference:
        raise JobFailed(f"{first} and {second} disagree\n{str(difference)[:600]}") from None


def measure(job: Job, folder: Path, args: argparse.Namespace) -> list[Engine]:
    engines = engines_for(job, folder, args)
    for turn in range(args.runs):
        for engine in engines:
            engine.run(job, folder)
        if turn == 0:
            for first, second in itertools.combinations(engines, 2):
                if second.name != "built" or first.name == "run":
                    compare(job, folder, first.name, second.name)
    shutil.rmtree(folder / "answers")
    return engines


def benchmark(job: Job, args: argparse.Namespace) -> report.Result:
    """Prints the job's line, or why it failed."""
    folder = prepare(job, args)
    sources = [entry.resolve() for entry in folder.iterdir() if re.search(f'"{entry.name}["/]', job.millrace)]
    input_mb = sum(file.stat().st_size for source in sources for file in files_in(source)) / 1e6
    try:
        engines = measure(job, folder, args)
    except JobFailed as failure:
        print(f"{job.name:18}FAILED in {folder}: {failure}".replace("\n", "\n    "), flush=True)
        return report.Result(job, input_mb, {}, {})
    seconds = {engine.name: statistics.median(engine.seconds) for engine in engines}
    result = report.Result(job, input_mb, seconds, {engine.name: engine.peak_mb for engine in engines})
    print(report.line(result), flush=True)
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="default: the yardstick's")
    parser.add_argument("--varied", action="store_true", help="run the jobs of other shapes")
    parser.add_argument("--steps", action="store_true", help="run a job for each table step and library family")
    parser.add_argument("--formats", action="store_true", help="run jobs that read and write each format")
    parser.add_argument("--mrc", type=Path, help="the compiler; without it only the peers run")
    parser.add_argument("--no-build", action="store_true", help="time `mrc run` alone")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--need", type=float, default=0.0, help="fail where a job's ratio is below this")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write the results there as a table")
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    args = parser.parse_args()
    if unknown := [name for name in args.jobs if name not in JOBS]:
        parser.error(f"no job is named {unknown[0]}; the jobs are {', '.join(JOBS)}")
    return args


def main() -> None:
    args = parse_arguments()
    jobs = [JOBS[name] for name in args.jobs] + (VARIED if args.varied else []) + (STEPS if args.steps else [])
    jobs += FORMATS if args.formats else []
    print(report.HEADING, flush=True)
    results = [benchmark(job, args) for job in jobs or YARDSTICK]
    for line in report.summary(results):
        print(line)
    if args.markdown:
        args.markdown.write_text(report.markdown(results))
    if failed := [result.job.name for result in results if not result.seconds]:
        sys.exit(f"failed: {' '.join(failed)}")
    judged = "run" if args.no_build else "built"
    if slow := [result.job.name for result in results if args.mrc and result.ratios()[judged] < args.need]:
        sys.exit(f"below {args.need:g}x: {' '.join(slow)}")


if __name__ == "__main__":
    main()
