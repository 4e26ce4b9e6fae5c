#!/usr/bin/env python3
"""Fills a folder with inputs for one fuzzer to start from:  seeds.py NAME FOLDER [MORE_FILES_FOLDER]...

They come from the files and scripts in the cases and examples, and from the library's examples.
DuckDB writes the Parquet.
"""

import ast
import hashlib
import json
import random
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# As in support.h and parsers_fuzzer.cpp.
CHOICE_BYTES = 16
SCHEMAS, MANIFESTS, PARSER_COUNT = 0, 1, 11
MOST_BYTES = 8192

CASES = [path.read_text() for path in sorted((ROOT / "tests/cases").rglob("*.case"))]
LIBRARY_EXAMPLES = [
    example for path in sorted((ROOT / "stdlib").glob("*.mr")) for example in re.findall("# >>> (.*)", path.read_text())
]


def files(*endings: str) -> Iterator[bytes]:
    for case in CASES:
        for name, body in re.findall(r"^--- file (.*)\n((?:(?!--- ).*\n)*)", case, re.MULTILINE):
            if name.endswith(endings):
                yield body.encode()
    for folder in [ROOT / "examples", *map(Path, sys.argv[3:])]:
        yield from (
            path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file() and path.name.endswith(endings)
        )


def with_choices(inputs: list[bytes]) -> Iterator[bytes]:
    generator = random.Random(0)
    for data in inputs:
        yield bytes(CHOICE_BYTES) + data
        yield generator.randbytes(CHOICE_BYTES) + data


def script() -> Iterator[bytes]:
    yield from files(".mr")
    yield from (text.encode() for case in CASES for text in re.findall("-e '([^']*)'", case))
    for example in LIBRARY_EXAMPLES:
        statements, separator, expression = example.rpartition("; ")
        yield f"{statements}{separator}print({expression})".encode()


def delimited() -> Iterator[bytes]:
    yield from with_choices([data[:1024] for data in files(".csv", ".tsv", ".txt")])
    odps = bytes([4]).ljust(CHOICE_BYTES, b"\0")
    yield (
        odps
        + b"columns=n:BIGINT,s:STRING,t:DATETIME,d:DECIMAL(9,2)\n1,a,2012-08-23 01:02:03 000,1.50\n\\N,\\N,\\N,\\N\n"
    )


def json_texts() -> list[bytes]:
    return list(files(".json", ".jsonl", ".ndjson"))


def bson_document(items: dict[str, object]) -> bytes:
    members = b""
    for name, value in items.items():
        kind, data = bson_value(value)
        members += bytes([kind]) + name.encode() + b"\0" + data
    return struct.pack("<i", len(members) + 5) + members + b"\0"


def bson_value(value: object) -> tuple[int, bytes]:
    """A tuple is a type's number and its bytes already."""
    match value:
        case tuple():
            return value
        case dict():
            return 3, bson_document(value)
        case list():
            return 4, bson_document({str(index): item for index, item in enumerate(value)})
        case str():
            return 2, struct.pack("<i", len(value.encode()) + 1) + value.encode() + b"\0"
        case bool():
            return 8, bytes([value])
        case int():
            return 18, struct.pack("<q", value)
        case float():
            return 1, struct.pack("<d", value)
    return 10, b""


def bson() -> Iterator[bytes]:
    text = bson_value("text")[1]
    rare_values = {
        5: b"\2\0\0\0\0ab",
        6: b"",
        7: bytes(12),
        9: bytes(8),
        11: b"a+\0i\0",
        12: text + bytes(12),
        13: text,
    }
    rare_values |= {15: bytes(4) + text + bson_document({}), 16: bytes(4), 17: bytes(8), 127: b"", 255: b""}
    rare_values[19] = struct.pack("<QQ", 150, 6174 << 49)
    dumps = [bson_document({"a": value, "b": [value]}) * 2 for value in rare_values.items()]
    for data in json_texts():
        with suppress(ValueError, AttributeError, struct.error):
            dumps.append(b"".join(bson_document(json.loads(line)) for line in data.splitlines()[:8]))
    yield from with_choices([*dumps, *files(".bson")])


def parquet() -> Iterator[bytes]:
    columns = [
        "i::TINYINT, i::UBIGINT, i % 2 = 0, i / 3, (i / 3)::FLOAT",
        "'name' || i % 3, nullif(i % 4, 0), 'text ' || i, ('b' || i)::BLOB",
        "(i / 8)::DECIMAL(4, 2), i::DECIMAL(18, 3), i::DECIMAL(38, 9), md5(i::TEXT)::UUID",
        "DATE '2020-01-01' + i::INT, make_timestamp(i), make_timestamp_ns(i), TIME '01:02:03', to_days(i::INT)",
        "range(i % 4), [['a', NULL], NULL, []]",
        "{'a': i, 'b': {'c': nullif(i % 2, 0), 'd': ['x']}}, MAP {'k' || i: [i]}, [{'e': i / 2}]",
    ]
    with tempfile.TemporaryDirectory() as folder:
        statements = [
            f"COPY (SELECT {select} FROM range(30) t(i)) TO '{number}{codec}{version}.parquet' "
            f"(COMPRESSION {codec}, PARQUET_VERSION {version})"
            for number, select in enumerate(columns)
            for codec in ("snappy", "uncompressed")
            for version in ("v1", "v2")
        ]
        subprocess.run(["duckdb", "-c", ";".join(statements)], cwd=folder, check=True)
        written = [path.read_bytes() for path in sorted(Path(folder).iterdir())]
    snappy = b"\x4a\x0cabcd\x09\x04\xfe\x03\x00"
    yield from with_choices([*written, snappy, *files(".parquet")])


def parsers() -> Iterator[bytes]:
    def given_to(parser: int, data: bytes) -> bytes:
        return bytes([parser]).ljust(CHOICE_BYTES, b"\0") + data

    yield from (given_to(SCHEMAS, data) for data in files("__schema__"))
    yield given_to(
        SCHEMAS, b"columns=a:ARRAY<DECIMAL(9,2)>,m:MAP<STRING,STRUCT<x:DATE,y:VARCHAR(3)>>\npartitions=p:INT\n"
    )
    table = "0123456789abcdef"
    manifest = (
        f"millrace roll-up 1\ncolumn n: int\nkey k\nbatches int\nbase {table}\nshare {table} 1 1\nrests {table}\nend\n"
    )
    yield given_to(MANIFESTS, manifest.encode())
    arguments = [
        ["-12.5e3", "*>+012,.3f"],
        ["255", "#010_x"],
        ["2012-08-23T01:02:03Z", "%F %T.%f %z %a %b %U", "Asia/Tokyo"],
    ]
    for example in LIBRARY_EXAMPLES:
        with suppress(SyntaxError):
            arguments.append([ast.literal_eval(text) for text in re.findall(r'r?"(?:\\.|[^"\\])*"', example)])
    for texts in arguments:
        yield from (given_to(parser, "\0".join(texts).encode()) for parser in range(MANIFESTS + 1, PARSER_COUNT))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    makers = {maker.__name__: maker for maker in (script, delimited, bson, parquet, parsers)}
    seeds = with_choices(json_texts()) if sys.argv[1] == "json" else makers[sys.argv[1]]()
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        if len(seed) <= MOST_BYTES:
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
