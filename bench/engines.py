"""Runs one job in one engine, and times it."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from suites import Job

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
            environment = os.environ | ({"XDG_CACHE_HOME": scratch} if self.name in ("run", "prompt") else {})
            feed = ["bash", "-c", 'exec "$@" 3< <(cat "$0")', job.pipe] if job.pipe else []
            command = [*feed, "time", "-f", "%M", "-o", str(peak), *self.command]
            began = time.perf_counter()
            printed = execute(self.name, command, folder, environment)
            took = time.perf_counter() - began
            self.peak_mb = max(self.peak_mb, int(peak.read_text()) // 1024)
        self.seconds.append(float(printed) if self.name == "polars" else took)
        if not (folder / job.output).exists():
            raise JobFailed(f"{self.name} wrote no {job.output}")
        (folder / job.output).rename(answer / job.output)


def faster_polars(job: Job, script: str, folder: Path) -> Engine:
    (folder / "job.py").write_text(script)
    trials = [Engine("polars", [sys.executable, "-c", POLARS, "job.py", kind]) for kind in ("streaming", "in-memory")]
    if "write_out" in script:
        for trial in trials:
            trial.run(job, folder)
        trials.sort(key=lambda trial: trial.seconds)
    return Engine("polars", trials[0].command)


def peers_for(job: Job, folder: Path) -> list[Engine]:
    engines = []
    if job.duckdb:
        (folder / "job.sql").write_text(job.duckdb)
        engines.append(Engine("duckdb", ["duckdb", "-bail", "-f", "job.sql"]))
    if job.polars:
        engines.append(faster_polars(job, job.polars, folder))
    return engines


def millrace_for(job: Job, folder: Path, mrc: Path) -> list[Engine]:
    """Every way to run the job's script, which this writes into `folder` and builds."""
    (folder / "job.mr").write_text(job.millrace)
    execute("mrc build", [str(mrc), "build", "job.mr", "-o", "job"], folder)
    return [
        Engine("built", ["./job"]),
        Engine("run", [str(mrc), "run", "job.mr"]),
        Engine("prompt", ["sh", "-c", 'echo :load job.mr | "$0"', str(mrc)]),
        Engine("one_thread", ["./job", "--threads", "1"]),
    ]
