"""Generated code under gdb."""

import shutil
import unittest

from tools.support import MRC, InFolder

SCRIPT = """@library("libc.so.6") extern fn getppid() -> c_int
@output(n: int)
mapper parents(row) {
    let parent = getppid()
    emit row.n + parent
}
table([(n=1)]) |> map(parents) |> write("out.csv")
"""


@unittest.skipUnless(shutil.which("gdb"), "it needs gdb")
class Debugger(InFolder):
    def test_stops_at_a_line_of_the_script(self) -> None:
        self.write("job.mr", SCRIPT)
        self.execute(MRC, "build", "job.mr")
        commands = ["set debuginfod enabled off", "set breakpoint pending on", "break job.mr:4", "run", "backtrace"]
        for job in (["./job"], [MRC, "run", "-g", "job.mr"]):
            said = self.execute("gdb", "-batch", "-nx", *(f"-ex={each}" for each in commands), "--args", *job).stdout
            self.assertRegex(said, r"#0 .*mr\.parents \(\) at job\.mr:4")
            self.assertRegex(said, r"#1 .*mr\.stage\.parents")
