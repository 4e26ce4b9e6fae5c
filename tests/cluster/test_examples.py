from cluster.support import EXAMPLES, OnSpark


class Examples(OnSpark):
    def test_every_example_gives_the_local_rows(self) -> None:
        self.assertGreater(len(EXAMPLES), 10)
        more = {"month_of_routes": ["--day", "20120823", "--out", "."], "pagerank": ["--tolerance", "0.05"]}
        self.spread(120)
        for example in EXAMPLES:
            with self.subTest(example.name):
                arguments = [str(example), *more.get(example.stem, [])]
                there, here = self.submit(*arguments), self.run_locally(*arguments)
                self.assertGreater(here.stdout.count("\n"), 1)
                self.assertEqual((there.stdout, there.stderr), (here.stdout, here.stderr))
