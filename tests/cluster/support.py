import gzip
import random
import re
import subprocess
from pathlib import Path

from tools.support import MRC, ROOT, InFolder

from cluster import standalone

EXAMPLES = sorted((ROOT / "examples").glob("*.mr"))


def write_sales(path: Path, count: int) -> None:
    """Its notes look like rows of their own, so a task that starts inside one guesses wrong. A few rows are bad."""
    rng = random.Random(1)
    lines = ["id,shop,day,note,amount\n"]
    for number in range(1, count + 1):
        note = '"' + "".join(f"\n{i},shop{i},1,x,1.00" for i in range(rng.choice([0, 0, 1, 30]))) + '"'
        amount = "lots" if number % 1100 == 0 else f"{rng.randrange(10000) / 100:.2f}"
        lines.append(f"{number},shop{rng.randrange(200)},{rng.randrange(7)},{note},{amount}\n")
    path.write_text("".join(lines))


def contents_of(folder: Path) -> dict[str, bytes]:
    """By path. A cluster may write a folder's rows in more parts, so those are joined, unless their number was set."""
    found: dict[str, bytes] = {}
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        name, data = str(file.relative_to(folder)), file.read_bytes()
        if file.parent.name.endswith("shares"):
            continue  # A roll-up's shares have random names, and show in its totals.
        if file.parent.name != "parts":
            name = re.sub(r"part-\d+", "part", name)
        data = gzip.decompress(data) if name.endswith(".gz") else data
        found[name] = found[name] + data.partition(b"\n")[2] if name in found else data
    return found


class OnSpark(InFolder):
    master = "local-cluster[2,1,1024]"

    def setUp(self) -> None:
        super().setUp()
        self.environment |= standalone.ENVIRONMENT
        # The driver is compiled once for all the tests.
        self.environment["XDG_CACHE_HOME"] = str(Path(MRC).parents[1] / "tests/cache")

    def start_cluster(self) -> standalone.Cluster:
        """The test submits to it, in place of `local-cluster`."""
        (self.folder / "spark").mkdir()
        cluster = self.enterContext(standalone.running_cluster(self.folder / "spark"))
        self.master = cluster.master
        return cluster

    def spread(self, task_bytes: int) -> None:
        self.environment["MILLRACE_TASK_BYTES"] = str(task_bytes)

    def run_locally(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.execute(MRC, "run", *arguments, status=status)

    def submit(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.execute(MRC, "submit", *arguments, "--master", self.master, status=status)
