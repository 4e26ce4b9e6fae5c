#!/usr/bin/env python3
"""Kills or fails a job at each of its writes, syncs, renames and messages:  faults.py MRC INJECTOR files|mongodb

Each time, the output must be the old or the new, a retry must make it right, and nothing may be left behind.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pymongo

ROLL_UP = """
reducer total(key, rows) { emit key.k, sum([row.n for row in rows]), sum([row.x for row in rows]) }
table([(k="a", n=n, x=0.1 * n), (k=day, n=1, x=1e20)])
    |> write(target, mode="reduce", key=k, reducer=total, batch=day)
"""
ROWS = 'table([(k="a", n=n, x=0.5), (k=day, n=1, x=1.0)])'
JOBS = {
    "roll_up": ROLL_UP,
    "parts": f"{ROWS} |> reshuffle(partitions=n) |> write(target)",
    "append": f'{ROWS} |> write(target, mode="append")',
    "save": f'{ROWS} |> write(target, mode="save", key=k)',
    "show": "read(target, columns=(k: string, n: int, x: float), missing_ok=true) |> sort(k) |> write()",
}
Run = tuple[str, int]


@dataclass
class Story:
    job: str
    target: str
    before: list[Run]
    struck: Run
    # After the retry, to show that what lies beside the output is right too.
    after: Run | None = None
    # A collection takes these rows a batch at a time.
    may_show_part: bool = False


STORIES = {
    "files": [
        Story("roll_up", "month.parquet", [], ("d1", 1), ("d1", 7)),
        Story("roll_up", "month.parquet", [("d1", 1)], ("d2", 2), ("d1", 7)),
        Story("roll_up", "month.parquet", [("d1", 1), ("d2", 2)], ("d1", 5), ("d3", 7)),
        Story("parts", "parts/", [("d1", 3)], ("d2", 2)),
        Story("append", "log.csv", [("d1", 1)], ("d2", 2)),
        Story("save", "latest.parquet", [("d1", 1)], ("d2", 2)),
    ],
    "mongodb": [
        Story("roll_up", "month", [("d1", 1)], ("d2", 2), ("d1", 7)),
        Story("append", "log", [("d1", 1)], ("d2", 2), may_show_part=True),
        Story("save", "latest", [("d1", 1)], ("d2", 2), may_show_part=True),
    ],
}


class Place:
    """A folder or a database, which can be emptied."""

    def __init__(self, folder: Path, is_remote: bool) -> None:
        self.folder = folder / "out"
        self.database: Any = pymongo.MongoClient(os.environ["MONGO"]).faults if is_remote else None

    def address(self, name: str) -> str:
        return f"{self.folder}/{name}" if self.database is None else f"{os.environ['MONGO']}/faults.{name}"

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "parts" / "notes").mkdir(parents=True)
        (self.folder / "parts" / "notes" / "kept").write_text("mine")
        if self.database is not None:
            self.database.client.drop_database("faults")

    def count_contents(self) -> int:
        assert (self.folder / "parts" / "notes" / "kept").read_text() == "mine"
        assert not (self.folder / "parts" / "notes").is_symlink()
        return len(list(self.folder.rglob("*")) if self.database is None else self.database.list_collection_names())


def tell(story: Story, place: Place, programs: Path, injector: str) -> int:
    target = place.address(story.target)

    def attempt(job: str, run: Run, **env: str) -> subprocess.CompletedProcess[str]:
        command = [str(programs / job), "--target", target, "--day", run[0], "--n", str(run[1]), "--threads", "1"]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=100)

    def succeed(job: str, run: Run = ("", 0)) -> str:
        done = attempt(job, run)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start() -> None:
        place.clear()
        for run in story.before:
            succeed(story.job, run)

    def finish() -> tuple[str, str, int]:
        shown = succeed("show")
        if story.after:
            succeed(story.job, story.after)
        return shown, succeed("show") if story.after else "", place.count_contents()

    start()
    old = succeed("show")
    succeed(story.job, story.struck)
    expected = finish()
    assert old != expected[0]
    strikes = 0
    for fault in ("kill", "fail"):
        for at in itertools.count(1):
            start()
            done = attempt(story.job, story.struck, LD_PRELOAD=injector, FAULT=fault, FAULT_AT=str(at))
            if "STRUCK" not in done.stderr:
                break
            strikes += 1
            where = f"{story}, {fault} at {at}: {done.stderr}"
            assert done.returncode == -9 if fault == "kill" else done.returncode in (0, 1), where
            assert done.returncode != 1 or "error: " in done.stderr, where
            shown = succeed("show")
            assert shown == expected[0] or (done.returncode != 0 and (shown == old or story.may_show_part)), where
            # Rows that were appended before the job could say so are appended again by a retry.
            if story.job == "append" and shown == expected[0] and not is_unfinished(place, story):
                continue
            succeed(story.job, story.struck)
            assert finish() == expected, where
    assert strikes >= 10, f"{story}: only {strikes} faults"
    return strikes


def is_unfinished(place: Place, story: Story) -> bool:
    lease = None if place.database is None else place.database[f"{story.target}.millrace-lease"].find_one()
    return bool(lease and lease.get("unfinished"))


def main() -> None:
    mrc, injector, kind = sys.argv[1:]
    with tempfile.TemporaryDirectory(prefix="faults-") as name:
        folder = Path(name)
        for job in {story.job for story in STORIES[kind]} | {"show"}:
            script = f"param target: string\nparam day: string\nparam n: int\n{JOBS[job]}"
            subprocess.run([mrc, "build", "-e", script, "-o", str(folder / job)], check=True)
        place = Place(folder, kind == "mongodb")
        print(sum(tell(story, place, folder, injector) for story in STORIES[kind]), "faults, all survived")


if __name__ == "__main__":
    main()
