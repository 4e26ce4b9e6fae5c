#!/usr/bin/env python3
"""Times the yardstick's jobs at ten times their size under a limit on memory, beside DuckDB under the same limit.

Each answer must be the same bytes as with ample memory. A job's data is removed after it, as all of it is 30 GB.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from answers import compare
from engines import Engine, JobFailed, execute
from suites import JOBS, SUITES, Job
from yardstick import data_set, prepare


def measure(job: Job, args: argparse.Namespace) -> str:
    folder = prepare(job, args.scale, args)
    (folder / "job.mr").write_text(job.millrace)
    (folder / "job.sql").write_text(f"SET memory_limit = '{args.megabytes}MiB';\n{job.duckdb}")
    execute("mrc build", [str(args.mrc.resolve()), "build", "job.mr", "-o", "job"], folder)
    ample = Engine("ample", ["./job"])
    limited = Engine("limited", ["./job", "--memory", f"{args.megabytes}M", "--temp-dir", "."])
    duckdb = Engine("duckdb", ["duckdb", "-bail", "-f", "job.sql"])
    ample.run(job, folder)
    limited.run(job, folder)
    compare(job, folder, "ample", "limited")
    try:
        duckdb.run(job, folder)
        peer = f"{duckdb.seconds[0]:.1f} | {duckdb.peak_mb} | {duckdb.seconds[0] / limited.seconds[0]:.1f}"
    except JobFailed as failure:
        if "Out of Memory" not in str(failure):
            raise
        peer = "out of memory | | "
    shutil.rmtree(data_set(job, args.scale, args))
    shutil.rmtree(folder)
    times = " | ".join(f"{engine.seconds[0]:.1f} | {engine.peak_mb}" for engine in (ample, limited))
    return f"| {job.name} | {times} | {peer} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="default: the yardstick's")
    parser.add_argument("--mrc", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, default=256)
    parser.add_argument("--scale", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    args = parser.parse_args()
    print("| Job | Ample, s | Peak MB | Limited, s | Peak MB | DuckDB limited, s | Peak MB | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for job in [JOBS[name] for name in args.jobs] or SUITES["yardstick"]:
        print(measure(job, args), flush=True)


if __name__ == "__main__":
    main()
