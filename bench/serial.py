#!/usr/bin/env python3
"""Finds how much of each job's work only one thread can do at a time, which bounds its gain from many cores.

It samples the built job's stacks on one thread, with `perf` from PATH. A sample is serial if it lies outside all of
oneTBB's loops, or in one of the steps that a stage takes in input order. Waiting for the disk is not counted.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

from engines import Engine, execute, millrace_for
from suites import JOBS, SUITES, Job
from yardstick import prepare

# Of the frames in a stack that match one of these, the innermost decides.
KINDS = {
    "Claiming": re.compile(r"concrete_filter<void, .*Token\*|Morsel::confirm"),
    "Delivering": re.compile(r"concrete_filter<[^,]*Token\*, void"),
    "Parallel": re.compile(r"tbb::detail::d[12]::.*::execute$|concrete_filter<"),
}
ELSEWHERE = "Between stages"
SERIAL = ["Claiming", "Delivering", ELSEWHERE]


def kind_of(stack: str) -> str:
    return next((kind for frame in stack.splitlines() for kind, mark in KINDS.items() if mark.search(frame)), ELSEWHERE)


def measure(job: Job, args: argparse.Namespace) -> str:
    folder = prepare(job, 1, args)
    alone = next(way for way in millrace_for(job, folder, args.mrc.resolve()) if way.name == "one_thread")
    record = ["perf", "record", "-qB", "--output=perf.data", "--freq=1000", "--call-graph=dwarf,16384"]
    Engine("profiled", [*record, *alone.command]).run(job, folder)
    stacks = execute("perf", ["perf", "script", "--fields=ip,sym", "--no-inline"], folder).strip().split("\n\n")
    (folder / "perf.data").unlink()
    kinds = Counter(kind_of(stack) for stack in stacks)
    shares = [100 * kinds[kind] / len(stacks) for kind in SERIAL]
    return f"| {job.name} | {' | '.join(f'{share:.1f}' for share in [*shares, sum(shares)])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["yardstick"], help="jobs, or suites")
    parser.add_argument("--mrc", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    args = parser.parse_args()
    print(f"| Job | {' | '.join(f'{kind}, %' for kind in SERIAL)} | Serial, % |")
    print("|---|--:|--:|--:|--:|")
    for job in [job for name in args.jobs for job in SUITES.get(name) or [JOBS[name]]]:
        print(measure(job, args), flush=True)


if __name__ == "__main__":
    main()
