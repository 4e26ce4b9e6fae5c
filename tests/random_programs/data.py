"""Input files, whose values repeat often enough to make groups, ties and matches."""

import math
from decimal import Decimal
from typing import Any

from random_values import Source, Type, as_json

from .meanings import as_set, text_of
from .table_meanings import Row

# Of sizes on both sides of a packed key, a vector and the smallest allocation.
WORDS = ["a", "b", "ab", "Mill", "race", "é", "张😀", "12", 'q"t', "sixteen-letters!", "long" * 9, "wide" * 17]
GAPS = [" ", " ", ",", ",", "  ", ":", "\n"]


class Values(Source):
    def value(self, of: Type) -> Any:
        value: Any = super().value(of)
        return as_set(value) if of.kind == "set" and value is not None else value

    def scalar(self, of: Type) -> object:
        rng = self.rng
        if of.kind == "int":
            return rng.randint(-3, 6) if rng.random() < 0.9 else rng.randint(-1000, 100_000)
        if of.kind == "float":
            return rng.randint(-6, 9) / 4 if rng.random() < 0.9 else rng.choice([-0.0, math.inf, -math.inf, math.nan])
        if of.kind == "decimal":
            return Decimal(rng.randint(-3, 6) * 75).scaleb(-of.scale)
        if of.kind == "string":
            words = rng.choices(WORDS, k=rng.choice([0, 1, 1, 1, 1, 2, 3, 6]))
            return "".join(rng.choice(GAPS) * (number > 0) + word for number, word in enumerate(words))
        return super().scalar(of)


def as_json_lines(table: list[Row], row: Type) -> str:
    return "".join(as_json(each, row) + "\n" for each in table)


def as_csv(table: list[Row], row: Type) -> str:
    def field(value: Any, of: Type) -> str:
        if value is None:
            return ""
        text = text_of(value, of)
        return text if text and not set(text) & set('",\n') else '"' + text.replace('"', '""') + '"'

    records = [[name for name, _ in row.fields()], *(map(field, each, row.parts) for each in table)]
    return "".join(",".join(record) + "\n" for record in records)
