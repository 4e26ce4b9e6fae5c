"""The jobs, which are the tables of the TOML files in jobs/, and the suites that they form."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

PEERS = {"duckdb": "DuckDB", "polars": "Polars"}


@dataclass(frozen=True)
class Job:
    """One task in each engine's language. A script finds its inputs in the current folder, and writes `output`."""

    name: str
    about: str
    # The maker of its data set, in inputs.py or a file like it.
    inputs: str
    millrace: str
    # A peer that lacks the feature has no script. Polars is imported as `pl`, and a script that ends in
    # `write_out` gets whichever of Polars's two engines is the faster in a trial. `engine` is that one's name.
    duckdb: str | None = None
    polars: str | None = None
    # An input that the scripts read through a pipe, as /dev/fd/3.
    pipe: str | None = None
    # A file, or a folder of partitions.
    output: str = "out.csv"
    # False where each engine has an order of rows of its own.
    ordered: bool = True
    # By peer, the fraction by which its numbers may differ from another engine's, if not by rounding alone.
    tolerance: dict[str, float] = field(default_factory=dict)


def load(pattern: str) -> list[Job]:
    files = sorted(Path(__file__).with_name("jobs").glob(pattern))
    return [Job(name, **fields) for file in files for name, fields in tomllib.loads(file.read_text()).items()]


SUITES = {
    "yardstick": load("yardstick.toml"),
    "practice": load("practice/*.toml"),
    "steps": load("steps/*.toml"),
    "formats": load("formats/*.toml"),
    "varied": load("varied.toml"),
}
JOBS = {job.name: job for jobs in SUITES.values() for job in jobs}
assert len(JOBS) == sum(len(jobs) for jobs in SUITES.values()), "two jobs have one name"
