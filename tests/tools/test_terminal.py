"""The prompt and the progress bar, on a pseudo-terminal whose screen is emulated."""

import re
import time

import pexpect
import pyte

from tools.support import MRC, InFolder

UP, CTRL_C, CTRL_D, CTRL_E, CTRL_R = "\x1b[A", "\x03", "\x04", "\x05", "\x12"


class OnTerminal(InFolder):
    def start(self, *arguments: str) -> None:
        self.screen = pyte.Screen(100, 60)
        self.stream = pyte.ByteStream(self.screen)
        self.received = b""
        self.child = pexpect.spawn(MRC, list(arguments), cwd=self.folder, env=self.environment, dimensions=(60, 100))
        self.addCleanup(self.child.close, force=True)

    def shown(self) -> str:
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def receive(self) -> bool:
        """False once the program has ended."""
        try:
            data = self.child.read_nonblocking(65536, timeout=0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.received += data
        self.stream.feed(data)
        return True

    def await_match(self, pattern: str) -> None:
        deadline = time.monotonic() + 30
        while not re.search(pattern, self.shown()):
            self.assertTrue(self.receive() and time.monotonic() < deadline, f"no {pattern!r} in:\n{self.shown()}")

    def await_exit(self) -> int:
        while self.receive():
            pass
        return int(self.child.wait())

    def press(self, keys: str, ending: str) -> None:
        """Waits until the screen ends so."""
        self.child.send(keys)
        self.await_match(re.escape(ending) + r"\Z")


class Prompt(OnTerminal):
    def setUp(self) -> None:
        super().setUp()
        self.start()
        self.press("", "mrc>")

    def test_edits_several_lines(self) -> None:
        self.press("fn twice(n) {\r", "mrc> fn twice(n) {")
        self.press("return n * 2\r", "{\n    return n * 2")
        self.press("}", "n * 2\n}")
        self.press(f"{UP}{CTRL_E}0\r", "    return n * 20\n}\nmrc>")
        self.press("twice(2)\r", "40\nmrc>")
        self.press(f"{UP}{UP}", "mrc> fn twice(n) {\n    return n * 20\n}")

    def test_takes_a_pasted_pipeline_whole(self) -> None:
        self.press("table([(n=1), (n=2)])\r\t|> filter(n > 1)\r\t|> sum(n)\r", "sum(n)\n2\nmrc>")

    def test_aligns_wide_characters(self) -> None:
        self.write("t.csv", "city,n\n北京,1\nOslo,22\n上海浦东,3\n")
        self.press('read("t.csv")\r', "3\nmrc>")
        rows = [y for y, line in enumerate(self.screen.display) if line.startswith(("string?", "北", "Oslo", "上"))]
        ends = {max(x for x, cell in self.screen.buffer[y].items() if cell.data.strip()) for y in rows}
        self.assertEqual((len(rows), len(ends)), (4, 1), self.shown())

    def test_completes(self) -> None:
        self.write("prices.csv", "Unit Price,amount,amber\n1,2,3\n")
        self.press('let orders = read("pri\t', 'read("prices.csv')
        self.press('", miss\t', "missing_ok=")
        self.press("true)\r", "mrc>")
        self.press("orde\t", "mrc> orders")
        self.press(" |> sel\t", "|> select")
        self.press("(Un\t", "(`Unit Price`")
        self.press(", am\t", "amber  amount\nmrc> orders |> select(`Unit Price`, am")
        self.press("o\t", "amount")
        self.press(")\r", "1       2\nmrc>")
        self.press(":ex\t", ":explain")

    def test_survives_ctrl_c(self) -> None:
        self.press("var xs = [1]\r", "mrc>")
        endless = [
            "while true { xs[0] += 1 }",
            "sum([n % 7 for n in range(10 ** 18)])",
            'table([(n=1)]) |> write("out.csv"); table([(n=1)]) |> filter(any([k < 0 for k in range(10 ** 18)]))',
        ]
        for number, entry in enumerate(endless):
            self.child.send(f'xs.append(2); print("go{number}"); {entry}\r')
            self.await_match(rf"\ngo{number}")
            self.press(CTRL_C, "interrupted; no variable or file has changed\nmrc>")
        self.press("half typed (", "typed (")
        self.press(CTRL_C, "typed (\nmrc>")
        self.press("xs\r", "[1]\nmrc>")
        self.assertFalse((self.folder / "out.csv").exists())
        self.child.send(CTRL_D)
        self.assertEqual(self.await_exit(), 0)

    def test_keeps_a_private_history_without_passwords(self) -> None:
        self.press('len("mongodb://me:secret@localhost/a.b")\r', "33\nmrc>")
        self.press('"北" + string(6 * 7)\r', '42"\nmrc>')
        self.press("1\r", "1\nmrc>")
        self.start()
        self.press("", "mrc>")
        self.child.send(f"{CTRL_R}string(6")
        self.await_match(r'"北" \+ string')
        history = self.folder / ".state/millrace/history"
        self.assertNotIn("secret", history.read_text())
        self.assertEqual(history.parent.stat().st_mode & 0o077, 0)


class Progress(OnTerminal):
    """The job sleeps in each morsel, so it is slow on any machine."""

    SLOW = """@library("libc.so.6") extern fn usleep(microseconds: c_int) -> c_int
read_lines("in.txt") |> filter(line != "pause" or usleep(150000) == 0) |> count() |> print()
"""

    def setUp(self) -> None:
        super().setUp()
        self.write("in.txt", ("pause\n" + "x" * 130_000 + "\n") * 12)
        self.write("job.mr", self.SLOW)

    def test_shows_bytes_rate_and_time_left_and_then_goes(self) -> None:
        self.start("run", "job.mr", "--threads", "1")
        self.await_match(r"stage 1  \[#+-+\]  [\d.]+ [kM]B of 1.6 MB  [\d.]+ [kM]?B/s  \d+ s left")
        self.assertEqual((self.await_exit(), self.shown()), (0, "24"))

    def test_stays_away_when_quiet_or_redirected(self) -> None:
        self.start("run", "job.mr", "--quiet")
        self.assertEqual((self.await_exit(), self.received), (0, b"24\r\n"))
        self.assertEqual(self.execute(MRC, "run", "job.mr").stderr, "")
