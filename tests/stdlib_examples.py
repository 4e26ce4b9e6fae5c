#!/usr/bin/env python3
"""Runs the examples in the standard library's doc comments:  stdlib_examples.py PATH_TO_MRC

An example is a line `# >>> expression`, and then a line `# result` with what printing it gives.
Statements may come before the expression, each ended by `; `.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path

STDLIB = Path(__file__).resolve().parent.parent / "stdlib"
PROMPT = "# >>> "


@dataclass(frozen=True)
class Example:
    line: int
    code: str
    result: str

    def as_statement(self) -> str:
        """The example in a block of its own, so that its variables clash with no other's."""
        *setup, expression = self.code.split("; ")
        return "if true { " + "; ".join([*setup, f"print({expression})"]) + " }\n"


def read_examples(source: Path) -> list[Example]:
    lines = source.read_text(encoding="utf-8").splitlines()
    return [
        Example(number, line.removeprefix(PROMPT), following.removeprefix("# "))
        for number, (line, following) in enumerate(pairwise(lines), start=1)
        if line.startswith(PROMPT)
    ]


def find_faults(mrc: str, source: Path, examples: list[Example]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / source.name
        script.write_text("".join(example.as_statement() for example in examples), encoding="utf-8")
        done = subprocess.run([mrc, "run", script], capture_output=True, encoding="utf-8", timeout=120, check=False)
    if done.returncode != 0:
        return [f"{source}: exit status {done.returncode}\n{done.stderr}"]
    faults = []
    for example, printed in zip_longest(examples, done.stdout.splitlines()):
        if example is None:
            faults.append(f"{source}: no example accounts for the line {printed!r}")
        elif printed != example.result:
            faults.append(f"{source}:{example.line}: {example.code} printed {printed!r}, not {example.result!r}")
    return faults


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    count = 0
    faults = []
    for source in sorted(STDLIB.glob("*.mr")):
        if examples := read_examples(source):
            count += len(examples)
            faults += find_faults(sys.argv[1], source, examples)
    print(*faults, f"{count} examples, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults or not count))


if __name__ == "__main__":
    main()
