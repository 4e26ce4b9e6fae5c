#!/usr/bin/env python3
"""Holds random programs to Python, and every way of running one to every other.

Each seed draws a well-typed program with its input, and runs it as Python. Under `mrc` it must then write and print the
same, whether it is quick code, optimised or built, at any number of threads and any morsel size, and spilled or not.
Standard error and rejected rows must be the same bytes in all of those, and so must the error when the job is told to
fail. A failure leaves a folder with the script, its input, its Python and what it should have written.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from random_programs.draft import Draft
from random_programs.model import lines
from random_programs.pipelines import TWIN, Program

STATUS, STDOUT, STDERR = "exit status", "standard output", "standard error"
# What a run gives: those three, and each file that it writes.
Outcome = dict[str, str]


class Mode(NamedTuple):
    code: str
    threads: int
    morsel_bytes: int | None = None
    spill_bytes: int | None = None

    def command(self, mrc: Path, trap: int) -> list[str]:
        settings = {
            "OPTIMIZE": {"quick": 0, "optimised": 1}.get(self.code),
            "MORSEL_BYTES": self.morsel_bytes,
            "SPILL_BYTES": self.spill_bytes,
        }
        job = ["./job"] if self.code == "built" else [str(mrc), "run", "job.mr"]
        assignments = [f"MILLRACE_{name}={value}" for name, value in settings.items() if value is not None]
        return ["env", *assignments, *job, "--threads", str(self.threads), "--trap", str(trap)]


class Fault(Exception):
    pass


def modes_for(rng: random.Random, codes: list[str]) -> list[Mode]:
    """Each kind of code is compiled once, and then comes from the cache."""
    modes = []
    for code in codes:
        tiny, spill = rng.choice([16, 200, 1000]), rng.choice([2000, 20_000])
        modes += [Mode(code, 1), Mode(code, 8, tiny), Mode(code, 8, tiny, spill)]
        modes.append(rng.choice([Mode(code, 1, tiny), Mode(code, 1, None, spill), Mode(code, 8)]))
    return modes


def outcome_of(command: list[str], folder: Path) -> Outcome:
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("MILLRACE_")}
    done = subprocess.run(command, cwd=folder, env=env | {"XDG_CACHE_HOME": str(folder / "cache")}, capture_output=True)
    written = {f"out/{path.name}": path.read_bytes() for path in (folder / "out").iterdir()}
    streams = {STATUS: str(done.returncode).encode(), STDERR: done.stderr, STDOUT: done.stdout}
    # Where a row has no place but its values, a sorted join shows them as they were when it took the row.
    if "|> join(" in (folder / "job.mr").read_text(encoding="utf-8"):
        streams[STDERR] = re.sub(rb"(?m)^  at the row .*$", b"  at a row", done.stderr)
    return {name: data.decode(errors="backslashreplace") for name, data in (streams | written).items()}


def require_same(command: list[str], outcome: Outcome, wanted: Outcome, authority: str) -> None:
    for name, text in wanted.items():
        pairs = itertools.zip_longest(text.split("\n"), outcome[name].split("\n") if name in outcome else [])
        for number, (one, other) in enumerate(pairs, 1):
            if one != other:
                difference = f"{name}, line {number}\n  {authority} gives {one}\n  but this gives {other}\n"
                raise Fault(f"$ {' '.join(command)}\n{difference}{outcome[STDERR][-2000:] if name == STATUS else ''}")


def compiled(command: list[str], folder: Path) -> str:
    outcome = outcome_of(command, folder)
    require_same(command, outcome, {STATUS: "0"}, "a well-typed script")
    return outcome[STDOUT]


def count_folds(program: Program, plan: str) -> int:
    folds = set(re.findall(r"combiner derived from `(\w+)`", plan))
    others = set(re.findall(r"no combiner is derived from `(\w+)`", plan))
    if folded_twins := {name + TWIN for name in program.twinned_reducers} - others:
        raise Fault(f"`mrc explain` should say that no combiner is derived from {sorted(folded_twins)}")
    return len(folds & set(program.twinned_reducers))


def compare_runs(mrc: Path, folder: Path, program: Program, modes: list[Mode], trap: int) -> None:
    """With a `trap` other than 0, the job must fail."""
    printed = "".join(text + "\n" for text in program.draft.printed)
    expected = {STATUS: "1"} if trap else {STATUS: "0", STDOUT: printed} | program.outputs
    first: Outcome = {}
    for mode in modes:
        command = mode.command(mrc, trap)
        outcome = outcome_of(command, folder)
        require_same(command, outcome, expected, "Python")
        if trap and not set(re.findall(r"trap \d+", outcome[STDERR])) & program.draft.failures[trap]:
            raise Fault(f"$ {' '.join(command)}\nPython meets no such error as\n{outcome[STDERR][-2000:]}")
        first = first or outcome
        require_same(command, outcome, dict.fromkeys(outcome, "") | first, str(modes[0]))


def kept_copy(seed: int, folder: Path, program: Program) -> Path:
    kept = Path(tempfile.mkdtemp(prefix=f"program-differential-{seed}-"))
    shutil.copytree(folder, kept, ignore=shutil.ignore_patterns("cache", "job"), dirs_exist_ok=True)
    (kept / "job.py").write_text(lines(*program.draft.pieces).py + "\n", encoding="utf-8")
    (kept / "expected").mkdir()
    for path, text in program.outputs.items():
        (kept / "expected" / Path(path).name).write_text(text, encoding="utf-8")
    return kept


def try_seed(options: argparse.Namespace, seed: int) -> tuple[Counter[str], str | None]:
    """What was tried, and a report if something is wrong."""
    rng, mrc = random.Random(seed), options.mrc.resolve()
    program = Program(Draft(rng), options.pipelines)
    script = lines(*program.draft.pieces).mr + "\n"
    is_thorough = seed % options.optimize_every == 0
    modes = modes_for(rng, ["quick", "optimised", "built"] if is_thorough else ["quick"])
    traps = rng.sample(sorted(program.draft.failures), min(len(program.draft.failures), 2))
    tally = Counter(lines=script.count("\n"), outputs=len(program.outputs), reducers=len(program.twinned_reducers))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in (program.inputs | {"job.mr": script}).items():
            (folder / path).write_text(text, encoding="utf-8")
        try:
            tally["folds"] = count_folds(program, compiled([str(mrc), "explain", "job.mr"], folder))
            if is_thorough:
                compiled([str(mrc), "build", "job.mr", "-o", "job"], folder)
            compare_runs(mrc, folder, program, modes, trap=0)
            for trap in traps:
                compare_runs(mrc, folder, program, modes[::2], trap)
        except Fault as fault:
            return tally, f"FAILED with --seed {seed}, in {kept_copy(seed, folder, program)}\n{fault}"
    return tally + Counter(runs=len(modes), failing_runs=len(traps) * len(modes[::2])), None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mrc", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=6, help="how many seeds")
    parser.add_argument("--pipelines", type=int, default=6, help="how many there are in each program")
    parser.add_argument(
        "--optimize-every",
        type=int,
        default=6,
        metavar="N",
        help="optimise and build only the seeds that N divides, since that takes far longer than quick code",
    )
    parser.add_argument("--jobs", type=int, default=2, help="how many seeds to try at once")
    options = parser.parse_args()

    total: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for tally, failure in pool.map(partial(try_seed, options), range(options.seed, options.seed + options.count)):
            total += tally + Counter(faults=bool(failure))
            if failure:
                print(failure, flush=True)
    print(", ".join(f"{name}: {count}" for name, count in total.items()))
    if total["faults"]:
        sys.exit(f"{total['faults']} of {options.count} seeds failed")
    # About half should be, but a few reducers show nothing.
    if total["reducers"] >= 10 and 4 * total["folds"] < total["reducers"]:
        sys.exit("too few reducers are folds")


if __name__ == "__main__":
    main()
