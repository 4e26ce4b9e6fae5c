import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tools.support import MRC

from cluster import standalone
from cluster.support import OnSpark, contents_of, write_sales

# The first task to see a late row in the last stage says which process it is, and then waits until it may go on.
GATE = """
#include <stdio.h>
#include <unistd.h>
void hold(void) {
  for (int i = 0; i < 2400 && access(FOLDER "/open", F_OK) != 0; ++i) usleep(50000);
}
long gate(long id) {
  FILE *mark = id > 3000 && access(FOLDER "/open", F_OK) != 0 ? fopen(FOLDER "/waiting", "wx") : NULL;
  if (mark == NULL) return id;
  fprintf(mark, "%d\\n", getpid());
  fclose(mark);
  hold();
  return id;
}
"""
SCRIPT = """
extern fn gate(id: int) -> int
read("sales.csv", columns=(id: int, shop: string, day: int, note: string))
    |> distinct(shop, day)
    |> derive(id=gate(id))
    |> write("out/")
"""


def is_alive(process: int) -> bool:
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Faults(OnSpark):
    def setUp(self) -> None:
        super().setUp()
        write_sales(self.folder / "sales.csv", 4000)
        self.write("gate.c", GATE)
        self.execute("clang", "-shared", f'-DFOLDER="{self.folder}"', "gate.c", "-o", "libgate.so")
        self.arguments = ["-e", SCRIPT, "--library", "libgate.so"]
        self.write("open", "")
        self.run_locally(*self.arguments)
        self.expected = contents_of(self.folder / "out")
        (self.folder / "open").unlink()
        self.spread(2000)

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def start(self, *more: str) -> tuple[subprocess.Popen[bytes], int]:
        """Gives the job, and the process of the task that is waiting."""
        job = subprocess.Popen(
            [MRC, "submit", *self.arguments, "--master", self.master, *more], cwd=self.folder, env=self.environment
        )
        self.addCleanup(job.wait)
        self.addCleanup(job.kill)
        mark = self.folder / "waiting"
        self.wait_until(lambda: job.poll() is not None or (mark.exists() and mark.read_text().endswith("\n")))
        return job, int(mark.read_text())

    def test_a_killed_worker_changes_nothing(self) -> None:
        """It held half of every earlier stage's output, and of both shuffles."""
        (self.folder / "out/part-00000.csv").write_text("old")
        workers = self.start_cluster().workers
        job, task = self.start()
        standalone.kill_group(next(worker for worker in workers if worker.pid == os.getpgid(task)))
        self.assertEqual(job.wait(200), 0)
        self.assertEqual(contents_of(self.folder / "out"), self.expected)
        self.assertGreater(len(list(self.folder.glob("out/*"))), 1)

    def test_an_attempt_that_loses_to_speculation_dies_and_leaves_nothing(self) -> None:
        self.start_cluster()
        self.arguments[1] += "extern fn hold()\nhold()"
        job, task = self.start("--conf", "spark.speculation=true")
        began = time.monotonic()
        self.wait_until(lambda: not is_alive(task))
        self.assertLess(time.monotonic() - began, 60)
        self.assertIsNone(job.poll())
        self.write("open", "")
        self.assertEqual(job.wait(60), 0)
        self.assertEqual(contents_of(self.folder / "out"), self.expected)

    def test_a_task_dies_with_its_executor_and_with_the_job(self) -> None:
        job, task = self.start()
        executor = int(Path(f"/proc/{task}/stat").read_text().rpartition(") ")[2].split()[1])
        # Its successor waits in its turn.
        (self.folder / "waiting").unlink()
        os.kill(executor, signal.SIGKILL)
        self.wait_until(lambda: not is_alive(task))
        self.wait_until(lambda: (self.folder / "waiting").exists() and (self.folder / "waiting").read_text())
        task = int((self.folder / "waiting").read_text())
        job.send_signal(signal.SIGINT)
        self.assertEqual(job.wait(60), 130)
        began = time.monotonic()
        self.wait_until(lambda: not is_alive(task))
        self.assertLess(time.monotonic() - began, 30)
        self.assertEqual(contents_of(self.folder / "out"), self.expected)
        self.assertEqual([path.name for path in self.folder.glob("**/.millrace*")], [])
