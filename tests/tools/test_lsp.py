"""The language server, through its protocol."""

import json
import subprocess
from typing import Any

from tools.support import MRC, InFolder

SCRIPT = """import "my lib.mr"
let 城市 = "😀"; let limit_n = 2
@output(word: string)
mapper words(row) {
    for word in row.title.split() { emit tidy(word) }
}
let books = read(script_dir + "/books.csv")
books |> filter(pages > limit_n) |> map(words) |> write()
"""


def position(text: str, marker: str) -> dict[str, int]:
    """Of the `^` in a piece of the text."""
    lines = text[: text.index(marker.replace("^", "")) + marker.index("^")].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


class LanguageServer(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.library = self.write("my lib.mr", "# Lower case.\nfn tidy(s: string) -> string { return s.lower() }\n")
        self.write("books.csv", "title,pages\nMill Race,3\n")
        self.document = {"uri": (self.folder / "job.mr").as_uri()}
        self.server = self.enterContext(subprocess.Popen([MRC, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.assertTrue(self.ask("initialize", capabilities={})["result"]["capabilities"]["hoverProvider"])
        self.text = SCRIPT
        self.send(method="textDocument/didOpen", params={"textDocument": self.document | {"text": SCRIPT}})
        self.assertEqual(self.receive()["params"]["diagnostics"], [])

    def send_bytes(self, body: bytes) -> None:
        assert self.server.stdin
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def send(self, **message: object) -> None:
        self.send_bytes(json.dumps({"jsonrpc": "2.0"} | message).encode())

    def receive(self) -> Any:
        assert self.server.stdout
        size = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(size))

    def ask(self, method: str, **parameters: object) -> Any:
        self.send(id=7, method=method, params=parameters)
        answer = self.receive()
        self.assertEqual(answer["id"], 7)
        return answer

    def at(self, what: str, marker: str) -> Any:
        where = position(self.text, marker)
        return self.ask(f"textDocument/{what}", textDocument=self.document, position=where)["result"]

    def change(self, text: str) -> Any:
        self.text = text
        changed = {"textDocument": self.document, "contentChanges": [{"text": text}]}
        self.send(method="textDocument/didChange", params=changed)
        return self.receive()["params"]["diagnostics"]

    def test_diagnostics(self) -> None:
        (error,) = self.change(SCRIPT.replace("= 2", "= 2 + 城"))
        self.assertEqual(error["range"]["start"], position(self.text, "+ ^城"))
        self.assertIn("unknown name `城`", error["message"])
        (error,) = self.change(SCRIPT.replace("pages >", "page >"))
        self.assertIn("did you mean `pages`", error["message"])
        self.library.write_text("fn tidy(s) { return nope }")
        (error,) = self.change(SCRIPT)
        self.assertEqual(error["relatedInformation"][0]["location"]["uri"], self.library.as_uri())

    def test_runs_nothing_and_waits_for_nothing(self) -> None:
        script = """fn never() -> string { while true {} }
read(never()) |> filter(a > 1) |> write(script_dir + "/out.csv")
read("-") |> select(b) |> write()
"""
        self.assertEqual(self.change(script), [])
        self.assertFalse((self.folder / "out.csv").exists())

    def test_hover(self) -> None:
        expected = {
            "let lim^it_n": "limit_n: int",
            "row.ti^tle": "title: string?",
            "(pa^ges": "pages: int?",
            "bo^oks |>": "books: table(title: string?, pages: int?)",
            "ti^dy(": "tidy(s: string) -> string\n````\nLower case.",
            "sp^lit(": ">>> ",
            "fil^ter(": "The rows for which it holds",
        }
        for marker, text in expected.items():
            self.assertIn(text, self.at("hover", marker)["contents"]["value"])
        self.assertIsNone(self.at("hover", " ^|> map"))

    def test_definition(self) -> None:
        expected = {
            "> lim^it_n": "let ^limit_n",
            "(wo^rd) }": "for ^word",
            "(wor^ds)": "r ^words",
            "b^ooks |": "t ^books",
        }
        for use, declaration in expected.items():
            self.assertEqual(self.at("definition", use)["range"]["start"], position(SCRIPT, declaration))
        found = self.at("definition", "ti^dy(")
        self.assertEqual((found["uri"], found["range"]["start"]), (self.library.as_uri(), {"line": 1, "character": 3}))

    def test_completion(self) -> None:
        edits = [
            ("row.title.split() {", "row.^ {", ["pages", "title"]),
            ("pages > limit_n) |> map(words) |> write()", "pages > limit_^", ["limit_n"]),
            ("|> write()", "|> pivot_^", ["pivot_table"]),
            ("title.split()", "title.starts^", ["startswith"]),
            ("map(words)", "map(wo^)", ["words"]),
        ]
        for old, new, labels in edits:
            self.change(SCRIPT.replace(old, new.replace("^", "")))
            self.assertEqual([item["label"] for item in self.at("completion", new)["items"]], labels)

    def test_formatting(self) -> None:
        self.change("let x=1 # one\n")
        (edit,) = self.ask("textDocument/formatting", textDocument=self.document)["result"]
        self.assertEqual((edit["newText"], edit["range"]["end"]["line"]), ("let x = 1  # one\n", 1))

    def test_outlasts_wrong_messages_and_shuts_down(self) -> None:
        self.send_bytes(b"{ nonsense")
        self.assertEqual(self.receive()["error"]["code"], -32700)
        self.assertEqual(self.ask("no/such")["error"]["code"], -32601)
        self.assertEqual(self.ask("textDocument/hover")["error"]["code"], -32602)
        beyond = {"line": 99, "character": 99}
        self.assertIsNone(self.ask("textDocument/hover", textDocument=self.document, position=beyond)["result"])
        self.ask("shutdown")
        self.send(method="exit")
        self.assertEqual(self.server.wait(), 0)
