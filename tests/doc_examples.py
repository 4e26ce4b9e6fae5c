#!/usr/bin/env python3
"""Runs the examples in README.md and docs/:  doc_examples.py PATH_TO_MRC [--update]

A page's fenced blocks are carried out in order, in a folder that starts with only `examples` and `mrc`:
  ```millrace       a script, which is saved as job.mr and must run
  ```output         what the script before it printed
  ```console        commands after `$ `, each followed by what it printed; they must succeed
  ```console fails  the same, but they must fail
Standard error counts as printed. `--update` writes what was printed into the pages, in place of comparing.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(?P<kind>.*)\n(?P<body>(?:.*\n)*?)```$", re.MULTILINE)
PROMPT = "$ "


class Page:
    def __init__(self, path: Path, mrc: Path, folder: Path) -> None:
        self.name = str(path.relative_to(ROOT))
        self.text = path.read_text(encoding="utf-8")
        self.folder = folder
        self.script_output = ""
        self.commands = 0
        self.faults: list[str] = []
        (folder / "mrc").symlink_to(mrc)
        (folder / "examples").symlink_to(ROOT / "examples")

    def with_real_output(self) -> str:
        return BLOCK.sub(lambda block: f"```{block['kind']}\n{self.real_body(block)}```", self.text)

    def real_body(self, block: re.Match[str]) -> str:
        kind, body = block["kind"], block["body"]
        line = self.text.count("\n", 0, block.start()) + 1
        if kind == "millrace":
            (self.folder / "job.mr").write_text(body, encoding="utf-8")
            self.script_output = self.run("mrc run job.mr", line, should_fail=False)
        elif kind == "output":
            return self.script_output
        elif kind in ("console", "console fails"):
            return "".join(
                f"{typed}\n" + self.run(typed.removeprefix(PROMPT), line, should_fail=kind != "console")
                for typed in body.splitlines()
                if typed.startswith(PROMPT)
            )
        return body

    def run(self, command: str, line: int, *, should_fail: bool) -> str:
        self.commands += 1
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}", "XDG_CACHE_HOME": f"{self.folder}/.cache"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        if done.returncode not in ((1, 2) if should_fail else (0,)):
            self.faults.append(f"{self.name}:{line}: `{command}` gave exit status {done.returncode}\n{done.stdout}")
        return done.stdout


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--update"]):
        sys.exit(__doc__)
    mrc = Path(sys.argv[1]).resolve()
    update = "--update" in sys.argv
    count = 0
    faults = []
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        with tempfile.TemporaryDirectory() as folder:
            page = Page(path, mrc, Path(folder))
            real = page.with_real_output()
        count += page.commands
        faults += page.faults
        if page.faults or real == page.text:
            continue
        if update:
            path.write_text(real, encoding="utf-8")
        else:
            lines = difflib.unified_diff(page.text.splitlines(), real.splitlines(), page.name, "printed", lineterm="")
            faults.append("\n".join(lines))
    print(*faults, f"{count} examples, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults or not count))


if __name__ == "__main__":
    main()
