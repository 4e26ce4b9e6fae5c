"""The formatter, on every script that the project has."""

import random
import re
import subprocess

from tools.support import MRC, ROOT, InFolder

# What it must not touch, or else a run of spaces.
PIECE = re.compile(r"""("{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`.*?`|#.*)| +""")


def scripts() -> list[str]:
    cases = [case.read_text() for case in sorted(ROOT.glob("tests/cases/**/*.case"))]
    inside = [text for case in cases for text in re.findall(r"^--- file \S+\.mr\n(.*?)(?=^--- |\Z)", case, re.M | re.S)]
    return inside + [path.read_text() for folder in ("examples", "stdlib") for path in (ROOT / folder).glob("*.mr")]


class Format(InFolder):
    def test_the_projects_own_scripts_are_formatted(self) -> None:
        self.assertEqual(self.execute(MRC, "fmt", "--check", str(ROOT / "examples"), str(ROOT / "stdlib")).stdout, "")

    def test_spaces_make_no_difference_and_once_is_enough(self) -> None:
        chance = random.Random(1)
        count = 0
        for script in scripts():
            first = subprocess.run([MRC, "fmt", "-"], input=script, capture_output=True, text=True)
            if first.returncode == 2:
                continue
            self.assertEqual(first.returncode, 0, first.stderr)
            count += 1
            self.assertEqual(self.execute(MRC, "fmt", "-", given=first.stdout).stdout, first.stdout)
            spaced = PIECE.sub(lambda piece: piece[1] or chance.choice([" ", "   ", "\t"]), script)
            self.assertEqual(self.execute(MRC, "fmt", "-", given=spaced).stdout, first.stdout)
            for piece in PIECE.findall(script):
                self.assertIn(piece.rstrip(), first.stdout)
        self.assertGreater(count, 100)
