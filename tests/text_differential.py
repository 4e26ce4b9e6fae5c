#!/usr/bin/env python3
"""Compares the text functions with Python's on random input:  text_differential.py PATH_TO_MRC [SEED]

Covers regular expressions, digests, encodings, URLs and parse_kv.
"""

import base64
import hashlib
import json
import random
import re
import subprocess
import sys
import tempfile
import urllib.parse
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = tuple[str, ...]
words: Callable[[str], list[str]] = str.split

ASCII_TEXT = [*"aaabbbcABik12_- .\n", "\x1c", "\x0b"]
# Among them a combining accent, a connector and a former space, where PCRE2's own classes differ from Python's.
UNICODE_TEXT = [*ASCII_TEXT, *"éÉ张😀²", *"\u0663\u0301\u203f\u180e\u00a0\u0085\u0130\u0131\u212a"]
ATOMS = [*"aaabbbcAik1 .-é张", *words(r"\d \D \w \W \s \S \. \n \v \x61 \u00e9 \141 \0"), "{", "{ 1}", "]"]
SETS = words(r"[ab] [^a] [a-c] [^\W\d] [\s\S] [\w.-] []a] [^]b] [A-Z] [h-l] [à-ÿ] [\b\1] [[:a] [a&&b] [^\S\n] [+--]")
ANCHORS = words(r"^ $ \A \Z \b \B (?<=a) (?<!b|\d) (?#note)")
REPEATS = words("* + ? {2} {1,2} {,2} {2,} {,}")
FLAGS = ["", "", "", "(?i)", "(?m)", "(?s)", "(?x)", "(?a)", "(?ai)", "(?ms)(?i)"]
OPENINGS = words("( ( ( (?: (?: (?P<name> (?= (?! (?> (?i: (?-i: (?s:")
SYNTAX = [*r"ab1()[]{}*+?|^$-,\\#: <>=!", *words(r"(? (?P< (?P= (?( \1 \x \Z \d \g \8 \400")]
REPLACEMENTS = ["", "-", "é", r"<\g<0>>", r"\1", r"\2\1", r"\g<name>|\g<1>0", r"\n\\\.\0\101", "$1"]
URL_PARTS = [
    *words("http:// HTTPS:// // a+b: 1a: : :80 :65536 :0 @ u:p@ / /a ? ?q=1 # Host.org É %Zone"),
    *["[::1]", "[fe80::A%Eth]", "[v1.x]", "[1.2.3.4]", "[", "]", " ", "\t", "\n", "x" * 40],
]
QUERY_PARTS = [*"ab&&==+% /é~", "%41", "%c3%A9", "%C3", "%2", "%zz", "%26", "x" * 31]


@dataclass(frozen=True)
class Comparison:
    name: str
    # Of the strings `a`, `b` and `c`.
    expression: str
    reference: Callable[..., object]
    rows: Sequence[Row]


def draw(rng: random.Random, parts: Sequence[str], most: int) -> str:
    return "".join(rng.choices(parts, k=rng.randint(0, most)))


def draw_item(rng: random.Random, depth: int) -> str:
    kind = rng.random()
    if kind < 0.12:
        return rng.choice(ANCHORS)
    if kind < 0.18:
        return rng.choice([r"\1", "(?P=name)", "(?(1)a|b)"])
    if kind < 0.45 and depth > 0:
        # The two engines differ on whether an empty turn ends a counted repeat, so there is none.
        if rng.random() < 0.5:
            branches = [rng.choice(SETS) + draw_pattern(rng, 0, 1) for _ in range(rng.randint(1, 2))]
            return rng.choice(["(", "(?:"]) + "|".join(branches) + ")" + rng.choice(REPEATS) + rng.choice(["", "?"])
        return rng.choice(OPENINGS) + draw_pattern(rng, depth - 1, rng.randint(1, 2)) + ")"
    repeat = rng.choice(REPEATS) + rng.choice(["", "", "?", "+"]) if rng.random() < 0.4 else ""
    atoms: list[str] = ATOMS if rng.random() < 0.7 else SETS
    return rng.choice(atoms) + repeat


def draw_pattern(rng: random.Random, depth: int, branches: int) -> str:
    return "|".join("".join(draw_item(rng, depth) for _ in range(rng.randint(0, 3))) for _ in range(branches))


def is_valid(pattern: str, replacement: str = "") -> bool:
    try:
        re.sub(pattern, replacement, "")
    except (re.error, IndexError):
        return False
    return True


def regex_rows(rng: random.Random) -> Iterator[Row]:
    # More patterns than the cache holds.
    for number in range(12_000):
        flags, body = rng.choice(FLAGS), draw_pattern(rng, 2, rng.choice([1, 1, 2]))
        if number % 4 == 0:
            flags, body = "", draw(rng, SYNTAX, 6)
        if not is_valid(flags + body):
            continue
        replacement = rng.choice([each for each in REPLACEMENTS if is_valid(flags + body, each)])
        for alphabet in (ASCII_TEXT, UNICODE_TEXT, SYNTAX):
            # Short, since some of the patterns are exponential, and running out of steps would stop the job.
            text = draw(rng, alphabet, 10)[:8]
            yield text, flags + body, replacement
            # A text this long is searched by the metered code.
            if number % 50 == 1:
                yield "~" * 9000 + text, flags + r"\A~{9000}(?s:.*?)(?:" + body + ")", ""


def chain_rows(rng: random.Random) -> Iterator[Row]:
    """Patterns with no alternatives, which have a matcher of their own, on texts that are longer than its vectors."""
    atoms = [*"aab- ", "ab" * 9, *words(r". \d \w \s \S [ab] [^a] [a-c] [^\W\d]")]
    for _ in range(4_000):
        items = [
            rng.choice(atoms) + (rng.choice(REPEATS) + rng.choice(["", "", "?", "+"]) if rng.random() < 0.5 else "")
            for _ in range(rng.randint(1, 5))
        ]
        for _ in range(rng.randint(0, 2)):
            first, last = sorted(rng.choices(range(len(items)), k=2))
            items[first] = "(" + items[first]
            items[last] += ")"
        pattern = rng.choice(FLAGS[:6]) + draw(rng, ["", "^"], 1) + "".join(items) + draw(rng, ["", "$", r"\Z"], 1)
        for pieces in (ASCII_TEXT, [*"ab- 1", "a" * 15, "ab" * 9]):
            yield draw(rng, pieces, 40)[:48], pattern, r"<\g<0>>"


def regex_results(text: str, pattern: str, replacement: str) -> object:
    compiled = re.compile(pattern)
    match = compiled.search(text)
    return [
        match is not None,
        match and match[min(compiled.groups, 1)],
        match and match[0],
        match and list(match.groups()),
        [each[1 if compiled.groups == 1 else 0] or "" for each in compiled.finditer(text)],
        compiled.sub(replacement, text),
        compiled.sub(replacement, text, count=2),
        [piece or "" for piece in compiled.split(text)],
        [piece or "" for piece in compiled.split(text, maxsplit=1)],
    ]


def or_null[T](compute: Callable[[], T]) -> T | None:
    try:
        return compute()
    except ValueError:
        return None


def encoded(text: str) -> object:
    data = text.encode()
    return [
        *(hashlib.new(name, data).hexdigest() for name in ("md5", "sha1", "sha256")),
        base64.b64encode(data).decode(),
        base64.urlsafe_b64encode(data).decode(),
        data.hex(),
        urllib.parse.quote(text),
        urllib.parse.quote_plus(text),
        urllib.parse.quote(text, safe="é?"),
        re.escape(text),
    ]


def decoded_bytes(in_base64: str, in_hex: str) -> object:
    return [
        or_null(lambda: base64.urlsafe_b64decode(in_base64 + "==").decode()),
        or_null(lambda: bytes.fromhex(in_hex).decode()),
    ]


def decoded_query(text: str) -> object:
    return [
        or_null(lambda: urllib.parse.unquote(text, errors="strict")),
        or_null(lambda: urllib.parse.unquote_plus(text, errors="strict")),
        or_null(lambda: dict(urllib.parse.parse_qsl(text, keep_blank_values=True, errors="strict"))),
    ]


def split_url(text: str) -> object:
    url = urllib.parse.urlsplit(text)
    parts = (url.scheme, url.hostname, url.port, url.path, url.query, url.fragment)
    return dict(zip(("scheme", "host", "port", "path", "query", "fragment"), parts, strict=True))


def key_values(text: str, kv_delim: str, item_delim: str) -> object:
    pairs = [item.split(kv_delim, 1) for item in text.split(item_delim) if item.strip()]
    return [[key, value] for key, value in {key.strip(): value.strip() for key, value in pairs}.items()]


def key_value_row(rng: random.Random) -> Row:
    kv_delim, item_delim = rng.choice([":", "=>", "→"]), rng.choice([",", "||", "、"])
    parts = [*"aabb1 é\u3000", "k" * 15]
    items = [
        draw(rng, parts, 3) + kv_delim + draw(rng, [*parts, kv_delim], 3) if rng.random() < 0.9 else draw(rng, " ", 2)
        for _ in range(rng.randint(0, 20))
    ]
    return item_delim.join(items), kv_delim, item_delim


def encoded_bytes_row(rng: random.Random) -> Row:
    data = draw(rng, [*UNICODE_TEXT, "?>~"], 60).encode()[: rng.randint(0, 100)]
    in_base64 = rng.choice([base64.b64encode, base64.urlsafe_b64encode])(data).decode()
    return in_base64.rstrip(rng.choice("= ")), data.hex() + rng.choice(["", "", "4A", "4", "4g"])


def comparisons(rng: random.Random) -> list[Comparison]:
    every_ascii = [chr(code) for code in range(128)]
    return [
        Comparison(
            "regex",
            "(a.matches(b), a.extract(b), a.extract(b, 0), a.captures(b), a.find_all(b), a.replace_all(b, c),"
            " a.replace_all(b, c, count=2), a.regex_split(b), a.regex_split(b, maxsplit=1))",
            regex_results,
            [*regex_rows(rng), *chain_rows(rng)],
        ),
        Comparison(
            "encode",
            "(md5(a), sha1(a), sha256(a), base64_encode(a), base64_encode(a, url_safe=true), hex_encode(a),"
            ' url_encode(a), url_encode(a, plus=true), url_encode(a, safe="é?"), regex_escape(a))',
            encoded,
            [("x" * size,) for size in range(200)] + [(draw(rng, [*every_ascii, *"é张😀"], 200),) for _ in range(300)],
        ),
        Comparison(
            "decode",
            "(try_base64_decode(a), try_hex_decode(b))",
            decoded_bytes,
            [encoded_bytes_row(rng) for _ in range(1000)],
        ),
        Comparison(
            "query",
            "(try_url_decode(a), try_url_decode(a, plus=true), try_parse_query(a))",
            decoded_query,
            [(draw(rng, QUERY_PARTS, 10),) for _ in range(2000)],
        ),
        Comparison(
            "url",
            "try_parse_url(a)",
            lambda text: or_null(lambda: split_url(text)),
            [(rng.choice(["", "http://"]) + draw(rng, URL_PARTS, 6),) for _ in range(5000)],
        ),
        Comparison("kv", "parse_kv(a, b, c).items()", key_values, [key_value_row(rng) for _ in range(1000)]),
    ]


def run(mrc: str, script: str, folder: str | None = None) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([mrc, "run", "-e", script], cwd=folder, capture_output=True, timeout=300, check=False)


def find_faults(mrc: str, comparison: Comparison) -> list[str]:
    names = "abc"[: len(comparison.rows[0])]
    script = f"""
        @output(result: string)
        mapper compare(row) {{
            let fields = row.line.split(",")
            {"; ".join(f"let {name} = hex_decode(fields[{index}])" for index, name in enumerate(names))}
            emit hex_encode(string([{comparison.expression}]))
        }}
        read_lines("rows.txt") |> map(compare) |> write(header=false)
    """
    with tempfile.TemporaryDirectory() as folder:
        lines = ("".join(field.encode().hex() + "," for field in row) + "\n" for row in comparison.rows)
        (Path(folder) / "rows.txt").write_text("".join(lines))
        done = run(mrc, script, folder)
    if done.returncode != 0:
        return [f"{comparison.name}: exit status {done.returncode}\n{done.stderr.decode()}"]
    results = [json.loads(bytes.fromhex(line))[0] for line in done.stdout.decode().splitlines()]
    return [
        f"{comparison.name}: {row!r}\n  gave {result!r}\n  not  {expected!r}".replace("~" * 9000, "~…")
        for row, result in zip(comparison.rows, results, strict=True)
        if result != (expected := comparison.reference(*row))
    ]


def find_accepted_patterns(mrc: str, rng: random.Random) -> list[str]:
    """Each takes a job of its own, so there are few."""
    refused = [pattern for pattern in (draw(rng, SYNTAX, 5) for _ in range(40)) if not is_valid(pattern)]
    return [
        f"the pattern {pattern!r} is not refused"
        for pattern in refused
        if b"bad pattern" not in run(mrc, f'print("".matches({json.dumps(pattern)}))').stderr
    ]


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    mrc = str(Path(sys.argv[1]).resolve())
    rng = random.Random(int(sys.argv[2]) if len(sys.argv) == 3 else 1)
    warnings.simplefilter("ignore", FutureWarning)  # Python warns that `[[` may change its meaning.
    drawn = comparisons(rng)
    faults = [fault for each in drawn for fault in find_faults(mrc, each)] + find_accepted_patterns(mrc, rng)
    print(*faults[:30], f"{sum(len(each.rows) for each in drawn)} rows, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
