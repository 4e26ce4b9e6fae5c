import shutil
from pathlib import Path

from tools.support import MRC

from cluster.support import OnSpark, contents_of, write_sales

COLUMNS = 'columns=(id: int, shop: string, day: int, note: string), on_error="fail"'


class Language(OnSpark):
    def test_every_kind_of_stage_and_output(self) -> None:
        write_sales(self.folder / "sales.csv", 4000)
        self.write("twice.c", "long twice(long n) { return 2 * n; }")
        self.execute("clang", "-shared", "twice.c", "-o", "libtwice.so")
        arguments = [str(Path(__file__).parent / "everything.mr"), "--input", ".", "--out", "out"]
        arguments += ["--library", "libtwice.so"]
        (self.folder / "out").mkdir()
        here = self.run_locally(*arguments)
        (self.folder / "out").rename(self.folder / "local")
        (self.folder / "out").mkdir()
        self.spread(6000)
        self.start_cluster()
        speculation = ["spark.speculation=true", "spark.speculation.quantile=0", "spark.speculation.multiplier=0"]
        speculation += ["spark.speculation.minTaskRuntime=0", "spark.speculation.interval=10ms"]
        there = self.submit(*arguments, *(f"--conf={setting}" for setting in speculation))
        self.assertIn("skipped 7 bad rows", here.stderr)
        self.assertEqual((there.stdout, there.stderr), (here.stdout, here.stderr))
        self.assertEqual(contents_of(self.folder / "out"), contents_of(self.folder / "local"))
        self.assertGreater(len(list(self.folder.glob("out/by_day/*/*"))), 6)

    def test_an_error_is_the_local_one_and_is_not_retried(self) -> None:
        write_sales(self.folder / "sales.csv", 4000)
        self.write("out.csv", "old")
        script = f'read("sales.csv", {COLUMNS}) |> derive(x=1 // (id % 1500 - 1499)) |> write("out.csv")'
        (self.folder / "events").mkdir()
        self.spread(6000)
        log = ["--conf", "spark.eventLog.enabled=true", "--conf", f"spark.eventLog.dir={self.folder}/events"]
        there = self.submit("-e", script, *log, "--conf", "spark.eventLog.compress=false", status=1)
        self.assertIn("sales.csv, line ", there.stderr)
        self.assertEqual(there.stderr, self.run_locally("-e", script, status=1).stderr)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["events", "out.csv", "sales.csv"])
        self.assertEqual((self.folder / "out.csv").read_text(), "old")
        events = "".join(path.read_text() for path in self.folder.glob("events/*/events*"))
        self.assertIn("SparkListenerTaskEnd", events)
        self.assertNotIn("ExceptionFailure", events)

    def test_files_through_hadoop(self) -> None:
        """The mount table is a scheme that only Hadoop can resolve. A late row widens a type that was guessed."""
        for side in ("local", "mounted"):
            (self.folder / side / "in/year=2012").mkdir(parents=True)
            (self.folder / side / "by_n/n=1").mkdir(parents=True)
            self.write(
                f"{side}/in/year=2012/a.csv", "n,m\n" + "".join(f"{i % 3},{i}\n" for i in range(30000)) + "1,.5x\n"
            )
            for name in ("all.parquet", "by_n/n=1/part-00007.csv", "by_n/n=1/notes.txt"):
                self.write(f"{side}/{name}", "old\n")
        script = """param root: string
            let rows = read(root + "/in/*")
            rows |> write(root + "/by_n/", partition_by=n)
            rows |> sort(m) |> write(root + "/all.parquet")
            rows |> limit(2) |> write(root + "/few/")"""
        self.run_locally("-e", script, "--root", "local")
        self.spread(20000)
        (self.folder / "mounted/all.parquet").chmod(0o600)
        mount = f"spark.hadoop.fs.viewfs.mounttable.default.link./data=file://{self.folder}/mounted"
        plain = "spark.hadoop.fs.file.impl=org.apache.hadoop.fs.RawLocalFileSystem"
        mounted = ["--root", "viewfs://default/data", "--conf", mount, "--conf", plain]
        self.submit("-e", script, *mounted)
        self.assertEqual(contents_of(self.folder / "mounted"), contents_of(self.folder / "local"))
        self.assertEqual((self.folder / "mounted/all.parquet").stat().st_mode & 0o777, 0o600)

        start = (
            'param root: string; let t = table([(n=1)]); t |> write(root + "/all.parquet"); t |> write(root + "/z/")\n'
        )
        failures = {
            't |> write(root + "/z/part-00000.csv/x.csv")': "cannot write",
            't |> write(root + "/z")': "it is a folder",
            'read(root.replace("default", "") + "/z", columns=(n: int)) |> write()': "the job has written it",
        }
        self.master = "local"
        for ending, reason in failures.items():
            with self.subTest(reason):
                self.assertIn(reason, self.submit("-e", start + ending, *mounted, status=1).stderr)
                self.assertEqual(contents_of(self.folder / "mounted"), contents_of(self.folder / "local"))

    def test_refusals_come_before_the_job(self) -> None:
        refused = {
            'read_lines("-") |> write()': "cannot read standard input",
            'read("mongodb://127.0.0.1/a.b", columns=(n: int)) |> write()': "cannot read a collection",
            'table([(n=1)]) |> write("mongodb://127.0.0.1/a.b")': "cannot write a collection",
            'table([(n=1)]) |> write("viewfs://test/a.csv", mode="append")': "have no locks",
            'table([(n=1)]) |> write("viewfs://test/a.csv"); read("viewfs://test/a.csv") |> write()': "in a `var`",
            '@library("libc.so.6") extern fn sync()\n@output(n: int) mapper m(row) { sync(); emit 1 }\n'
            "table([(n=1)]) |> map(m) |> write()": "may run more than once",
        }
        for script, reason in refused.items():
            with self.subTest(reason):
                done = self.submit("-e", f'print("started")\n{script}', status=2)
                self.assertIn(reason, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_wrong_master_and_missing_spark(self) -> None:
        self.master = "nonsense"
        done = self.submit("-e", 'print("started")', status=1)
        self.assertIn("Master must", done.stderr)
        self.assertNotIn("\tat ", done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertIn("--master URL", self.execute(MRC, "submit", "-e", "1", status=2).stderr)
        del self.environment["SPARK_HOME"]
        self.environment["PATH"] = str(Path(shutil.which("bash") or "").parent)
        self.assertIn("to install Spark", self.submit("-e", "1", status=1).stderr)
