#!/usr/bin/env python3
"""Times what a user waits for while writing a job: small runs beside DuckDB, the prompt, and long or wide scripts."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from engines import execute
from suites import JOBS
from yardstick import prepare

EXPRESSIONS = ["1 + 2", "sum(xs) * 2", "sorted([x * x for x in xs])", '"a,b".split(",")[0].upper()', "double(21)"]


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - began)


def timed(command: list[str], folder: Path, *, afresh: bool = False) -> float:
    cache = folder / ("empty" if afresh else "cache")
    shutil.rmtree(folder / "empty", ignore_errors=True)
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    return milliseconds(lambda: execute(command[0], command, folder, environment))


def count_words(mrc: str, args: argparse.Namespace) -> None:
    job = JOBS["wordcount"]
    folder = prepare(job, args.scale, args)
    for link in folder.glob("*.txt"):
        with link.open() as whole:
            head = "".join(islice(whole, 1000))
        link.unlink()
        link.write_text(head)
    (folder / "job.mr").write_text(job.millrace)
    (folder / "job.sql").write_text(job.duckdb or "")
    execute("mrc build", [mrc, "build", "job.mr"], folder)
    commands = {
        "DuckDB": ["duckdb", "-bail", "-f", "job.sql"],
        "`mrc run`, afresh": [mrc, "run", "job.mr"],
        "`mrc run`, cached": [mrc, "run", "job.mr"],
        "Built": ["./job"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    answers = set()
    for _ in range(args.runs):
        for name, command in commands.items():
            times[name].append(timed(command, folder, afresh="afresh" in name))
            answers.add((folder / job.output).read_text())
    assert len(answers) == 1, "the engines' answers differ"
    print("| Word count of 1,000 lines | ms | Of DuckDB's time |\n|---|--:|--:|")
    for name, each in times.items():
        median = statistics.median(each)
        print(f"| {name} | {median:.1f} | {median / statistics.median(times['DuckDB']):.2f} |")


def converse(mrc: str, runs: int) -> None:
    with subprocess.Popen([mrc], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as prompt:

        def ask(entry: str) -> float:
            assert prompt.stdin and prompt.stdout
            began = time.perf_counter()
            prompt.stdin.write(entry + "\n")
            assert prompt.stdout.readline(), "the prompt has ended"
            return 1000 * (time.perf_counter() - began)

        def ask_all() -> list[float]:
            return [statistics.median(ask(expression) for _ in range(runs)) for expression in EXPRESSIONS]

        ask("let xs = [3, 1, 2]; fn double(n: int) -> int { return n * 2 }; 0")
        early = ask_all()
        kinds = ["let v# = [#, 1]; len(v#)", "fn f#(n) { return n + # }; f#(1)", "var t# = table([(n=#)]); t#.count()"]
        for number in range(1000):
            ask(kinds[number % len(kinds)].replace("#", str(number)))
        late = ask_all()
    print("\n| At the prompt | At first, ms | After 1,000 entries, ms |\n|---|--:|--:|")
    for expression, first, last in zip(EXPRESSIONS, early, late, strict=True):
        print(f"| `{expression}` | {first:.1f} | {last:.1f} |")


def long_script(lines: int) -> str:
    """A function, a mapper and a pipeline in every ten lines."""
    part = """fn clean#(text: string) -> string {
    return text.strip().lower() + "#"
}
@output(word: string, n: int)
mapper words#(row) {
    for word in row.a.split() { emit clean#(word), row.b + # }
}
read("in.csv", columns=(a: string, b: int))
    |> map(words#) |> aggregate(group=word, n=sum(n))
    |> write("/dev/null")
"""
    return "".join(part.replace("#", str(number)) for number in range(lines // 10))


def wide_script(columns: int) -> str:
    declared = ", ".join(f"c{i}: {['int?', 'string', 'float'][i % 3]}" for i in range(columns))
    return f'read("wide.csv", columns=({declared})) |> derive(d=c0 + 1) |> sort(c1) |> write("/dev/null")\n'


def compile_large(mrc: str, folder: Path) -> None:
    (folder / "in.csv").write_text("a,b\nx y,1\n")
    (folder / "wide.csv").write_text(",".join(f"c{i}" for i in range(2000)) + "\n")
    scripts = {f"{n:,} lines": long_script(n) for n in (500, 1000, 2000)}
    scripts |= {f"{n:,} columns": wide_script(n) for n in (250, 500, 1000)}
    print("\n| Script | Checked, ms | Compiled quickly, ms | Optimised, ms |\n|---|--:|--:|--:|")
    for name, script in scripts.items():
        (folder / "job.mr").write_text(script)
        commands = [[mrc, "check"], [mrc, "run"], ["env", "MILLRACE_OPTIMIZE=1", mrc, "run"]]
        times = [timed([*command, "job.mr"], folder, afresh=True) for command in commands]
        print(f"| {name} | " + " | ".join(f"{each:,.0f}" for each in times) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mrc", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "yardstick"))
    parser.set_defaults(scale=0.01)
    args = parser.parse_args()
    mrc = str(args.mrc.resolve())
    count_words(mrc, args)
    converse(mrc, args.runs)
    with tempfile.TemporaryDirectory() as folder:
        compile_large(mrc, Path(folder))


if __name__ == "__main__":
    main()
