"""Random types and values of every kind, spelt for Millrace, for DuckDB and as JSON."""

import datetime
import json
import math
import random
import struct
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

SCALARS = ["bool", "int", "float", "decimal", "date", "timestamp", "string"]
SQL_NAMES = {"bool": "BOOLEAN", "int": "BIGINT", "float": "DOUBLE", "date": "DATE", "string": "VARCHAR"}
PIECES = [
    "a",
    "NA",
    "007",
    "null",
    " ",
    ",",
    ";",
    "\t",
    '"',
    "'",
    "\n",
    "\r\n",
    "\\",
    "\\N",
    "{",
    '}{"a',
    "]",
    "é",
    "张😀",
]
EDGE_FLOATS = [0.0, 1.5, 1e21, 5e-324, 1.7976931348623157e308, math.inf, -math.inf, math.nan]
EPOCH = datetime.datetime(1970, 1, 1)


@dataclass(frozen=True)
class Type:
    kind: str
    optional: bool = False
    scale: int = 0
    parts: tuple["Type", ...] = ()

    def fields(self) -> list[tuple[str, "Type"]]:
        return [(f"f{number}", part) for number, part in enumerate(self.parts)]

    def __str__(self) -> str:
        inside = ", ".join(f"{name}: {part}" if self.kind == "record" else str(part) for name, part in self.fields())
        if self.kind in ("record", "tuple"):
            name = f"({inside})"
        else:
            name = f"decimal({self.scale})" if self.kind == "decimal" else self.kind + (f"[{inside}]" if inside else "")
        return name + "?" * self.optional

    def sql(self) -> str:
        if self.kind == "record":
            return "STRUCT(" + ", ".join(f"{name} {part.sql()}" for name, part in self.fields()) + ")"
        if self.kind == "dict":
            return f"MAP({self.parts[0].sql()}, {self.parts[1].sql()})"
        if self.parts:
            return self.parts[0].sql() + "[]"
        return f"DECIMAL(38, {self.scale})" if self.kind == "decimal" else SQL_NAMES.get(self.kind, "TIMESTAMPTZ")


@dataclass
class Source:
    """With `is_portable`, it keeps to what ODPS tables and DuckDB's JSON reader hold exactly."""

    rng: random.Random
    is_portable: bool

    def type(self, depth: int, kind: str | None = None) -> Type:
        rng = self.rng
        nested = ["list", "set", "dict", "record"] + ([] if self.is_portable else ["tuple"])
        kind = kind or rng.choice(SCALARS + (nested if depth else []))
        parts: tuple[Type, ...] = ()
        if kind in ("set", "dict"):
            parts = (Type(rng.choice(["string", "int", "date"])),)
        if kind in ("list", "dict", "record", "tuple"):
            parts += tuple(self.type(depth - 1) for _ in range(1 if kind in ("list", "dict") else rng.randint(2, 3)))
        scale = rng.choice([0, 2, 6] if self.is_portable else [0, 2, 19, 38]) if kind == "decimal" else 0
        # To any other reader of CSV, an empty field is null.
        return Type(kind, (self.is_portable and kind == "string") or rng.random() < 0.6, scale, parts)

    def value(self, of: Type) -> object:
        rng = self.rng
        if of.optional and rng.random() < 0.2:
            return None
        if of.kind in ("record", "tuple"):
            return tuple(self.value(part) for part in of.parts)
        count = rng.choice([0, 1, 2, 5])
        if of.kind == "dict":
            return {self.value(of.parts[0]): self.value(of.parts[1]) for _ in range(count)}
        if of.parts:
            items = [self.value(of.parts[0]) for _ in range(count)]
            return list(dict.fromkeys(items)) if of.kind == "set" else items
        return self.scalar(of)

    def scalar(self, of: Type) -> object:
        rng = self.rng
        if of.kind == "bool":
            return rng.random() < 0.5
        if of.kind == "int":
            return rng.choice([rng.randint(-9, 9), rng.randint(-(2**63), 2**63 - 1), -(2**63), 2**53 + 1])
        if of.kind == "float":
            return rng.choice([*EDGE_FLOATS, *struct.unpack("4d", rng.randbytes(32)), rng.randint(0, 9999) / 100])
        if of.kind == "decimal":
            digits = rng.choice([1, 4, 9] if self.is_portable else [1, 18, 19, 38])
            return Decimal(f"{rng.randint(1 - 10**digits, 10**digits - 1)}e-{of.scale}")
        if of.kind == "string":
            return "".join(
                rng.choices(PIECES + ([] if self.is_portable else ["\0", "\x1b"]), k=rng.choice([0, 1, 1, 3, 90]))
            )
        micros = rng.randint(-62_135_596_800 * 10**6, 253_402_300_799 * 10**6)
        step = rng.choice([1_000 if self.is_portable else 1, 10**6])
        time = EPOCH + datetime.timedelta(microseconds=micros - micros % step)
        return time.date() if of.kind == "date" else time


def plain_text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat() + ("Z" if isinstance(value, datetime.datetime) else "")
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def as_json(value: Any, of: Type, untidy: random.Random | None = None) -> str:
    """As Millrace writes it; or with keys in any order, nulls left out, and any spaces and escapes."""

    def joined(opener: str, items: list[str], closer: str) -> str:
        gap = untidy.choice(["", " ", "\f"]) if untidy else ""
        return opener + gap + ("," + gap).join(items) + gap + closer

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=untidy is not None and untidy.random() < 0.5)

    if value is None or of.kind in ("bool", "int", "float"):
        return json.dumps(value)
    if of.kind == "record":
        members = [(name, item, part) for (name, part), item in zip(of.fields(), value, strict=True)]
        if untidy:
            members = [member for member in members if member[1] is not None or untidy.random() < 0.5]
            members += [("other", ["}", "{"], Type("list", parts=(Type("string"),)))] * untidy.randint(0, 1)
            untidy.shuffle(members)
        return joined("{", [f'"{name}":{as_json(item, part, untidy)}' for name, item, part in members], "}")
    if of.kind == "dict":
        entries = [f"{quoted(plain_text(key))}:{as_json(item, of.parts[1], untidy)}" for key, item in value.items()]
        return joined("{", entries, "}")
    if of.parts:
        parts = of.parts if of.kind == "tuple" else of.parts * len(value)
        return joined("[", [as_json(item, part, untidy) for item, part in zip(value, parts, strict=True)], "]")
    return plain_text(value) if of.kind == "decimal" else quoted(plain_text(value))


def as_sql(value: Any, of: Type) -> str:
    if value is None:
        inside = "NULL"
    elif of.kind == "record":
        inside = "row(" + ", ".join(as_sql(item, part) for item, part in zip(value, of.parts, strict=True)) + ")"
    elif of.kind == "dict":
        keys, items = (Type("list", parts=(part,)) for part in of.parts)
        inside = f"map({as_sql(list(value), keys)}, {as_sql(list(value.values()), items)})"
    elif of.parts:
        inside = "[" + ", ".join(as_sql(item, of.parts[0]) for item in value) + "]"
    else:
        inside = f"decode(unhex('{plain_text(value).encode().hex()}'))"
    return f"{inside}::{of.sql()}"
