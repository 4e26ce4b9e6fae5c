#!/usr/bin/env python3
"""Holds the table steps to DuckDB.

Each seed draws some tables and a web of pipelines over them. The table after every step is written, and must have
DuckDB's columns and rows, in order, and the same bytes at any number of threads and any morsel size. Even seeds run
under the JIT, and odd ones as a built executable. A failure names the first step that is wrong, and leaves a folder
with a script of only that step and those before it.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from random_tables.aggregates import OWN_AGGREGATE
from random_tables.comparison import fault_in
from random_tables.draft import Draft
from random_tables.model import Partitions, Table
from random_tables.oracle import Oracle
from random_tables.pipelines import SEEDS_FOR_EVERY_STEP, draw_tables


class Setting(NamedTuple):
    threads: int
    morsel_bytes: int

    def __str__(self) -> str:
        return f"MILLRACE_MORSEL_BYTES={self.morsel_bytes} and --threads {self.threads}"


class Fault(NamedTuple):
    """There is no `table` if the whole job failed."""

    table: Table | None
    text: str


def script_of(written: Sequence[Table]) -> str:
    needed = {table for each in written for table in each.lineage()}
    lines = []
    for table in sorted(needed, key=lambda each: int(each.name[1:])):
        lines.append(table.statement)
        if table in written:
            ending = "/" if isinstance(table.expectation, Partitions) else ".csv"
            lines.append(f'{table.name} |> write("out/{table.name}{ending}")')
    script = "\n".join(lines) + "\n"
    return f"{OWN_AGGREGATE}\n{script}" if "middle" in script else script


class Runner:
    def __init__(self, mrc: Path, folder: Path, seed: int, may_build: bool) -> None:
        self.mrc = mrc
        self.folder = folder
        self.builds = may_build and seed % 2 == 1
        rng = random.Random(seed)
        # Tiny morsels also make every join a shuffle join. The JIT compiles for each run, and so gets fewer.
        self.settings = [Setting(rng.randint(1, 4), 1 << 17), Setting(rng.randint(2, 8), rng.choice([16, 200]))]
        if self.builds:
            self.settings += [Setting(1, 64), Setting(rng.randint(2, 8), 1000), Setting(rng.randint(2, 8), 10000)]

    def failure_of(self, *command: str | Path, **env: str) -> str | None:
        env = os.environ | {"XDG_CACHE_HOME": str(self.folder)} | env
        try:
            done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, timeout=300)
        except subprocess.TimeoutExpired:
            return "the job does not end"
        return f"exit status {done.returncode}\n{done.stderr.decode(errors='replace')}" if done.returncode else None

    def written(self, table: Table) -> list[str]:
        paths = [*self.folder.glob(f"out/{table.name}.csv"), *sorted(self.folder.glob(f"out/{table.name}/*"))]
        return [path.read_bytes().decode(errors="surrogateescape") for path in paths]

    def first_fault(self, tables: Sequence[Table]) -> Fault | None:
        (self.folder / "job.mr").write_text(script_of(tables), encoding="utf-8")
        if self.builds and (failure := self.failure_of(self.mrc, "build", "job.mr", "-o", "job")):
            return Fault(None, f"mrc build: {failure}")
        job: list[str | Path] = [self.folder / "job"] if self.builds else [self.mrc, "run", "job.mr"]
        first: dict[Table, list[str]] = {}
        for setting in self.settings:
            where = f"{'built' if self.builds else 'mrc run'}, with {setting}"
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            (self.folder / "out").mkdir()
            morsels = str(setting.morsel_bytes)
            if failure := self.failure_of(*job, "--threads", str(setting.threads), MILLRACE_MORSEL_BYTES=morsels):
                return Fault(None, f"{where}: {failure}")
            for table in tables:
                files = self.written(table)
                if files == first.get(table):
                    continue
                if text := fault_in(table, files):
                    return Fault(table, f"{where}: {text}")
                if first.setdefault(table, files) != files:
                    return Fault(table, f"{where}: the bytes differ from those with {self.settings[0]}")
        return None

    def narrowed(self, tables: Sequence[Table], fault: Fault) -> tuple[Sequence[Table], Fault]:
        """The first table that is wrong when it alone is written, or else all of them."""
        for table in fault.table.lineage() if fault.table else tables:
            if alone := self.first_fault([table]):
                return [table], alone
        return tables, fault


def report(seed: int, tables: Sequence[Table], fault: Fault) -> str:
    kept = Path(tempfile.mkdtemp(prefix=f"table-differential-{seed}-"))
    (kept / "out").mkdir()
    files = {name: text for each in tables for table in each.lineage() for name, text in table.files.items()}
    for name, text in (files | {"job.mr": script_of(tables)}).items():
        (kept / name).write_text(text, encoding="utf-8")
    step = (fault.table or tables[-1]).statement if fault.table or len(tables) == 1 else "the whole script"
    return f"FAILED with --seed {seed} at: {step}\n{fault.text}\n--- {kept}/job.mr\n{script_of(tables)}"


def try_seed(options: argparse.Namespace, seed: int) -> tuple[int, str | None]:
    """The number of tables that were compared, and a report if one is wrong."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with closing(Oracle(options.duckdb, folder)) as oracle:
            tables = draw_tables(Draft(random.Random(seed), oracle, folder), seed, options.extra_steps)
        runner = Runner(options.mrc.resolve(), folder, seed, not options.no_build)
        fault = runner.first_fault(tables)
        return len(tables), report(seed, *runner.narrowed(tables, fault)) if fault else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mrc", type=Path)
    parser.add_argument("--duckdb", default="duckdb", help="DuckDB's command-line program (default: from PATH)")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--count",
        type=int,
        default=2 * SEEDS_FOR_EVERY_STEP,
        help="how many seeds; any %(default)s in a row take every step, both under the JIT and built",
    )
    parser.add_argument("--extra-steps", type=int, default=2, help="random steps for each seed, beyond its share")
    parser.add_argument("--no-build", action="store_true", help="use `mrc run` for every seed")
    parser.add_argument("--jobs", type=int, default=2, help="how many seeds to try at once")
    options = parser.parse_args()
    if (duckdb := shutil.which(options.duckdb)) is None:
        parser.error(f"cannot find the program {options.duckdb}")
    options.duckdb = Path(duckdb).absolute()

    total, failures = 0, 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for count, failure in pool.map(partial(try_seed, options), range(options.seed, options.seed + options.count)):
            total += count
            if failure:
                failures += 1
                print(failure, flush=True)
    if failures:
        sys.exit(f"{failures} of {options.count} seeds failed")
    print(f"{total} tables agree with DuckDB")


if __name__ == "__main__":
    main()
