"""`cmake --install`, and the conda recipe's likeness to the project."""

import os
import re
from pathlib import Path

from tools.support import MRC, ROOT, InFolder


class Install(InFolder):
    def test_needs_nothing_from_the_checkout(self) -> None:
        self.execute(os.environ["CMAKE"], "--install", str(Path(MRC).parents[1]), "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        mrc = str(prefix / "bin/mrc")
        self.environment |= {"PATH": "/usr/bin:/bin", "LD_DEBUG": "libs"}
        runs = [
            self.execute(mrc, "run", "-e", 'table([(n=1), (n=2)]) |> write("t.parquet")'),
            self.execute(mrc, "build", "-e", 'print(read("t.parquet") |> sum(n))', "-o", "job"),
            self.execute("./job"),
        ]
        self.assertEqual(runs[-1].stdout, "3\n")
        # The loader names each library, the linker's too.
        self.assertIn(f"{prefix}/lib/millrace/bundle/../libLLVM", runs[1].stderr)
        self.assertFalse([line for run in runs for line in run.stderr.splitlines() if f"{ROOT}/" in line])
        self.assertFalse([path for path in prefix.rglob("*") if path.is_symlink()])

        notices = (prefix / "share/doc/millrace/NOTICES.txt").read_text()
        for package in ("tbb", "libarrow", "libmongoc", "pcre2-static"):
            self.assertRegex(notices, rf"\n  {package} ")

    def test_the_recipe_has_the_projects_versions(self) -> None:
        recipe = (ROOT / "packaging/recipe.yaml").read_text()
        toolchain = (ROOT / "environment.yml").read_text().split("# Tests and linters")[0].split("dependencies:")[1]
        wanted = {spec.strip() for spec in re.findall(r"- ([^#\n]+)", toolchain)}
        only_for_development = {"ccache", "clang-tools 22.*", "libclang13 22.*"}
        self.assertEqual(wanted - set(re.findall(r"- (.+)", recipe)), only_for_development)
        self.assertIn(f"version: {self.execute(MRC, '--version').stdout.split()[1]}\n", recipe)
