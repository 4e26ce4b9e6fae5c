"""The page of `--report`, as Chromium builds it."""

import os
import shutil
import unittest
from html.parser import HTMLParser

from tools.support import MRC, InFolder

HOSTILE = "</td></svg><script>document.title='run'</script><img src=x onerror=alert(1)>&amp;"
SCRIPT = """let t = read("t.tsv") |> filter(key != "\\"><b>bold</b>")
t |> aggregate(group=key, n=count()) |> join(t, on=key) |> write("out.csv")
counter("<i>seen</i>", 3)
"""


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.attributes: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.text += data + "|"


@unittest.skipUnless(shutil.which("chromium"), "it needs chromium")
class Report(InFolder):
    def test_shows_the_job_and_keeps_data_as_text(self) -> None:
        self.write("t.tsv", "key\tv\n" + f"{HOSTILE}\t1\n" * 3 + "plain\t1\n")
        self.write("job.mr", SCRIPT)
        self.execute(MRC, "run", "job.mr", "--report", "run.html")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        options = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={self.folder}/profile", *quiet]
        if os.geteuid() == 0:
            options.append("--no-sandbox")
        page = Page(self.execute("chromium", *options, "--dump-dom", (self.folder / "run.html").as_uri()).stdout)

        self.assertFalse({"script", "img", "b", "i", "link"} & set(page.tags))
        self.assertFalse({"src", "href", "onerror"} & page.attributes)
        # A box for each stage, and two arrows beside the arrowhead.
        self.assertEqual((page.tags.count("foreignobject"), page.tags.count("path")), (3, 3))
        for text in ["job.mr", "Timeline", f'{{"key":"{HOSTILE}"}}|3 rows (75.0%)', "<i>seen</i>|3", "<b>bold</b>"]:
            self.assertIn(text, page.text)
