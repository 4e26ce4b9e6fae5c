"""Checks that the engines' answers to a job agree."""

import filecmp
import itertools
from pathlib import Path

import polars as pl
import polars.selectors as cs
from engines import JobFailed
from polars.testing import assert_frame_equal
from suites import PEERS, Job

ROUNDING = 1e-9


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


def in_any_order(answer: pl.DataFrame) -> pl.DataFrame:
    """Sorts by a hash, which is far quicker than by text. Floats only break ties, as engines round them differently."""
    exact = pl.struct(pl.lit(0), ~cs.float()).hash()
    return answer.sort(exact, cs.float())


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
            answers = [in_any_order(answer) for answer in answers]
        if job.tolerance:  # which would otherwise not apply to ints
            answers = [answer.cast({cs.integer(): pl.Float64}) for answer in answers]
        assert_frame_equal(answers[0], answers[1], check_dtypes=False, rel_tol=max(tolerances))
    except (AssertionError, pl.exceptions.PolarsError) as difference:
        raise JobFailed(f"{first} and {second} disagree\n{str(difference)[:600]}") from None
