#!/usr/bin/env python3
"""What is written reads back equal:  format_differential.py build/bin/mrc [SEED]

Each round draws a table with columns of every type. Millrace reads it from untidy JSON, writes it in every format and
reads each back, at several thread counts and morsel sizes. Every other round, DuckDB reads those files too.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from random_values import SCALARS, Source, Type, as_json, as_sql

ROUNDS = 4
ROWS = 60
FILES = ["t.csv", "t.tsv", "t.jsonl", "t.json", "t.parquet", "t.csv.gz", "t.jsonl.zst", "parts.parquet/"]
SETTINGS = [("1", "131072"), ("4", "61"), ("2", "997")]


class Fault(Exception):
    pass


def run(command: list[str], folder: Path, morsel_bytes: str = "131072") -> str:
    environment = os.environ | {"MILLRACE_MORSEL_BYTES": morsel_bytes, "XDG_CACHE_HOME": str(folder / "cache")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=100)
    if done.returncode:
        raise Fault(f"{command[0]} ended with status {done.returncode}: {done.stderr.decode(errors='replace')[:2000]}")
    return done.stdout.decode()


def script_for(row: Type, sources: list[str], is_portable: bool) -> str:
    odps = 'write("out/odps", format="odps")' if is_portable else 'write("/dev/null")'
    return f"""
let t = read("lines.jsonl", columns={row})
for name in {FILES} {{ t |> write("out/" + name) }}
t |> {odps}
t |> write("out/nulls.csv", null="NA", sep=";")
t |> write("out/by/", partition_by=f1, format="jsonl")
for path in {sources} {{
    print(path)
    read(path, columns={row}, null=["NA"] if "nulls" in path else []) |> sort(f0) |> write(format="jsonl")
}}
"""


def write_sources(folder: Path, row: Type, rows: list[object], rng: random.Random) -> None:
    records = [as_json(each, row, rng) for each in rows]
    (folder / "lines.jsonl").write_text("".join(record.replace("\f", "\t") + "\r\n" for record in records))
    (folder / "pretty.json").write_text(
        "\n".join(record.replace("\f", "\n") for record in ["{\f" + records[0][1:], *records[1:]])
    )
    (folder / "array.json").write_text("[" + ",".join(records).replace("\f", "") + "]")


def check_in_duckdb(duckdb: Path, folder: Path, row: Type, rows: list[Any]) -> None:
    names = ", ".join(name for name, _ in row.fields())
    values = ",\n".join(f"({', '.join(as_sql(*each) for each in zip(one, row.parts, strict=True))})" for one in rows)
    typed = ", ".join(f"{name}{'::JSON' * bool(part.parts)}::{part.sql()}" for name, part in row.fields())
    json_columns = ", ".join(f"{name}: '{part.sql()}'" for name, part in row.fields())
    sql = f"CREATE TABLE expected AS FROM (VALUES {values}) AS t({names});\n"
    for name in FILES:
        if "json" in name:
            found = f"FROM read_json('out/{name}', columns = {{{json_columns}}})"
        elif "parquet" in name:
            found = f"FROM 'out/{name}{'*' * name.endswith('/')}.parquet'".replace(".parquet.parquet", ".parquet")
        else:
            dialect = f"delim = '{',' if 'csv' in name else '\t'}', quote = '\"', escape = '\"', new_line = '\\n'"
            found = f"SELECT {typed} FROM read_csv('out/{name}', {dialect}, all_varchar = 1, allow_quoted_nulls = 0)"
        unmatched = f"(FROM expected EXCEPT ALL {found}) UNION ALL ({found} EXCEPT ALL FROM expected)"
        sql += f"SELECT '{name}', * FROM ({unmatched});\n"
    (folder / "check.sql").write_text(sql)
    if differences := run([str(duckdb), "-bail", "-csv", "-noheader", "-f", "check.sql"], folder):
        raise Fault(f"DuckDB reads other rows:\n{differences[:2000]}")


def check_round(mrc: Path, folder: Path, rng: random.Random, is_portable: bool) -> None:
    source = Source(rng, is_portable)
    kinds = [*SCALARS, "list", "set", "dict", "record", None]
    row = Type("record", parts=(Type("int"), Type("string", True), *(source.type(2, kind) for kind in kinds)))
    keys = [None, "", "a", "../..", "a/b=%41\n", "__HIVE_DEFAULT_PARTITION__"]
    rows = [(number, rng.choice(keys), *(source.value(part) for part in row.parts[2:])) for number in range(ROWS)]
    write_sources(folder, row, list(rows), rng)
    outputs = [*FILES, "nulls.csv", "by", *["odps"] * is_portable]
    sources = ["lines.jsonl", "pretty.json", "array.json", *(f"out/{name}" for name in outputs)]
    (folder / "job.mr").write_text(script_for(row, sources, is_portable))
    run([str(mrc), "build", "job.mr", "-o", "job"], folder)

    expected = [line for path in sources for line in [path, *(as_json(each, row) for each in rows)]]
    first_bytes = None
    for threads, morsel_bytes in SETTINGS:
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").mkdir()
        command = [str(mrc), "run", "job.mr"] if first_bytes is None else ["./job"]
        printed = run([*command, "--threads", threads], folder, morsel_bytes).split("\n")[:-1]
        for number, (wanted, found) in enumerate(zip(expected, printed, strict=False)):
            if wanted != found:
                raise Fault(f"{row}\n{sources[number // (ROWS + 1)]} gives\n{found}\nin place of\n{wanted}")
        written = {file: file.read_bytes() for file in (folder / "out").rglob("*") if file.is_file()}
        if len(printed) != len(expected) or written != (first_bytes or written):
            raise Fault(f"the rows or bytes differ with {threads} threads and morsels of {morsel_bytes}")
        first_bytes = written
    if is_portable:
        check_in_duckdb(Path(sys.executable).with_name("duckdb"), folder, row, rows)


def main() -> None:
    mrc = Path(sys.argv[1]).resolve()
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + ROUNDS):
            try:
                check_round(mrc, Path(folder), random.Random(seed), is_portable=seed % 2 == 0)
            except Fault as fault:
                sys.exit(f"seed {seed}: {fault}")


if __name__ == "__main__":
    main()
