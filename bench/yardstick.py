#!/usr/bin/env python3
"""Times each job file-to-file in Millrace, DuckDB and Polars, in turns, and checks that the answers agree.

Needs `duckdb` on PATH and a Python with polars and numpy (`run` beside this file provides them).
The jobs are in jobs/. Each runs in a folder of its own under DATA/jobs, which keeps its scripts, and its answers if it
fails. Polars is timed inside its process, without Python's start-up; the others as whole processes.
Times are medians in seconds, and a ratio is the faster peer's time divided by Millrace's.
"""

import argparse
import itertools
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import chart
import format_inputs
import inputs
import numpy as np
import practice_inputs
import report
import step_inputs
from answers import compare, files_in
from engines import Engine, JobFailed, millrace_for, peers_for
from suites import JOBS, SUITES, Job

MAKERS = {
    maker.__name__: maker for module in (inputs, step_inputs, format_inputs, practice_inputs) for maker in module.MAKERS
}


def data_set(job: Job, scale: float, args: argparse.Namespace) -> Path:
    return Path(args.data.resolve(), f"{job.inputs}-x{scale:g}-seed{args.seed}")


def prepare(job: Job, scale: float, args: argparse.Namespace) -> Path:
    """A new folder with links to the job's data set, which is made on first use."""
    data = data_set(job, scale, args)
    if not (data / ".complete").exists():
        data.mkdir(parents=True, exist_ok=True)
        MAKERS[job.inputs](np.random.default_rng(args.seed), scale, data)
        (data / ".complete").touch()
    folder = data.parent / "jobs" / f"{job.name}-x{scale:g}-seed{args.seed}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file in data.iterdir():
        if file.stem not in ("job", "out"):  # writing these must not reach through a link
            (folder / file.name).symlink_to(file)
    return folder


def inputs_of(job: Job, folder: Path) -> list[Path]:
    links = [entry for entry in folder.iterdir() if entry.is_symlink()]
    used = [link for link in links if link.name == job.pipe or re.search(f'"{link.name}["/]', job.millrace)]
    return [file for link in used for file in files_in(link.resolve())]


def warm(files: list[Path]) -> None:
    """Some machines drop idle pages from their cache, and the engine that came next would pay for them."""
    with Path(os.devnull).open("wb") as nowhere:
        for file in files:
            with file.open("rb") as opened:
                shutil.copyfileobj(opened, nowhere)


def measure(job: Job, folder: Path, args: argparse.Namespace) -> list[Engine]:
    ours = [engine for engine in millrace_for(job, folder, args.mrc.resolve()) if engine.name in args.ways]
    engines = ours + peers_for(job, folder)
    for turn in range(args.runs):
        for engine in engines:
            # Or the disk would still be busy with what the engine before has left it to do.
            os.sync()
            warm(inputs_of(job, folder))
            engine.run(job, folder)
            if turn == 0 and engine is not engines[0]:
                compare(job, folder, engines[0].name, engine.name)
            if turn != 0 or engine is not engines[0]:
                shutil.rmtree(folder / "answers" / engine.name)
    shutil.rmtree(folder / "answers")
    return engines


def benchmark(job: Job, scale: float, args: argparse.Namespace) -> report.Result:
    """Prints the job's line, or why it failed."""
    folder = prepare(job, scale, args)
    input_mb = sum(file.stat().st_size for file in inputs_of(job, folder)) / 1e6
    try:
        engines = measure(job, folder, args)
    except JobFailed as failure:
        print(f"{job.name:18}FAILED in {folder}: {failure}".replace("\n", "\n    "), flush=True)
        return report.Result(job, input_mb, {}, {})
    seconds = {engine.name: statistics.median(engine.seconds) for engine in engines}
    result = report.Result(job, input_mb, seconds, {engine.name: engine.peak_mb for engine in engines})
    print(report.line(result), flush=True)
    return result


def benchmark_all(jobs: list[Job], scale: float, args: argparse.Namespace) -> list[report.Result]:
    print(report.heading(scale), flush=True)
    results = []
    for index, job in enumerate(jobs):
        results.append(benchmark(job, scale, args))
        # Together, such data sets would fill a disk.
        if scale > 1 and all(later.inputs != job.inputs for later in jobs[index + 1 :]):
            shutil.rmtree(data_set(job, scale, args))
    print(*report.summary(results), sep="\n")
    return results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["yardstick"], help=f"jobs, or the suites {', '.join(SUITES)}")
    parser.add_argument("--mrc", type=Path, required=True, help="the compiler")
    parser.add_argument("--ways", nargs="+", choices=report.WAYS, default=["built", "run"], help="to run Millrace")
    parser.add_argument("--scale", type=float, nargs="+", default=[1.0], help="the sizes to run at")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--need", type=float, default=0.0, help="fail where the first way's ratio is below this")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write the results there as a table")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the first size's ratios there, in SVG")
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    args = parser.parse_args()
    if unknown := [name for name in args.jobs if name not in JOBS and name not in SUITES]:
        parser.error(f"no job is named {unknown[0]}; the jobs are {', '.join(JOBS)}")
    return args


def main() -> None:
    args = parse_arguments()
    jobs = [job for name in args.jobs for job in SUITES.get(name) or [JOBS[name]]]
    by_scale = {scale: benchmark_all(jobs, scale, args) for scale in args.scale}
    if args.markdown:
        args.markdown.write_text(report.markdown(by_scale, args.ways))
    results = list(itertools.chain(*by_scale.values()))
    if failed := [result.job.name for result in results if not result.seconds]:
        sys.exit(f"failed: {' '.join(failed)}")
    if args.chart:
        args.chart.write_text(chart.draw(by_scale[args.scale[0]]))
    if slow := [result.job.name for result in results if result.ratio(args.ways[0]) < args.need]:
        sys.exit(f"below {args.need:g}x: {' '.join(slow)}")


if __name__ == "__main__":
    main()
