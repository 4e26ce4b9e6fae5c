#!/usr/bin/env python3
"""Holds reducers to plain Python:  fold_differential.py build/bin/mrc [SEED]

Each round draws a table and some reducers. A reducer is a few parts, each a piece of Millrace with the Python that
says what it means. The output must be Python's at any number of threads and any morsel size, and `mrc explain` must
say that a fold was derived exactly where one is possible.
"""

import csv
import math
import operator
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROUNDS = 6
REDUCERS_PER_ROUND = 5


class Row(NamedTuple):
    id: int
    k: int
    name: str
    i: int
    n: int | None
    f: float
    odd: float
    s: str
    b: bool


COLUMNS = "(id: int, k: int, name: string, i: int, n: int?, f: float, odd: float, s: string, b: bool)"
TEXTS = ["", "a", "a\0", "a\0b", "a\1", "\0", "\1", "ab", "é", "a,b", 'say "a"\nb', "x" * 15, "x" * 16, "x" * 300 + "y"]
ODD_FLOATS = [0.0, -0.0, 1.5, -1.5, math.inf, -math.inf, math.nan]
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Expression(NamedTuple):
    code: str
    of: Callable[[Row], Any]


def column(name: str) -> Expression:
    return Expression(f"row.{name}", operator.attrgetter(name))


CONDITIONS = [
    Expression("true", lambda row: True),
    column("b"),
    Expression("row.i > 2", lambda row: row.i > 2),
    Expression("row.n is null", lambda row: row.n is None),
    Expression("row.odd < 1.0", lambda row: row.odd < 1.0),
    Expression('(row.s > "a" and not row.b)', lambda row: row.s > "a" and not row.b),
]
INTS = [
    column("i"),
    Expression("(row.n ?? 7)", lambda row: 7 if row.n is None else row.n),
    Expression("len(row.s)", lambda row: len(row.s)),
    Expression("(row.i * row.k)", lambda row: row.i * row.k),
]
# Each with a value to start from, as Millrace and as Python.
SCORES: list[tuple[Expression, str, Any]] = [
    (column("i"), "0", 0),
    (column("n"), "1", 1),
    (column("f"), "0.5", 0.5),
    (column("odd"), "0.0", 0.0),
    (column("odd"), "-inf", -math.inf),
    (column("s"), '"a"', "a"),
    (Expression("(row.b, row.i)", lambda row: (row.b, row.i)), "(true, -2)", (True, -2)),
]


@dataclass
class Part:
    """`$` in the code stands for a name of the part's own. `expected` gives what `results` come to for a group."""

    results: list[str]
    expected: Callable[[list[Row]], list[Any]]
    before: str = ""
    each_row: str = ""
    depends_on_order: bool = False
    is_fold: bool = True


def where(test: Expression, value: Expression, rows: list[Row]) -> list[Any]:
    return [value.of(row) for row in rows if test.of(row)]


def int_sum(rng: random.Random, test: Expression) -> Part:
    value, start = rng.choice([*INTS, Expression("1", lambda row: 1)]), rng.randint(-2, 2)
    update, sign = rng.choice([("$ += {}", 1), ("$ -= {}", -1), ("$ = {} + $", 1)])
    return Part(
        ["$"],
        lambda rows: [start + sign * sum(where(test, value, rows))],
        f"var $ = {start}",
        f"if {test.code} {{ {update.format(value.code)} }}",
    )


def float_sum(rng: random.Random, test: Expression) -> Part:
    start = rng.choice([0.0, 0.1, 1e16])
    return Part(
        ["$"],
        lambda rows: [math.fsum([start, *(row.f if test.of(row) else -0.1 for row in rows)]) + 0.0],
        f"var $ = {start}",
        f"if {test.code} {{ $ += row.f }} else {{ $ -= 0.1 }}",
    )


def nullable_sum(rng: random.Random, test: Expression) -> Part:
    value, start = column(rng.choice(["i", "n"])), rng.choice([None, 0, 3])

    def expected(rows: list[Row]) -> list[Any]:
        terms = [start, *where(test, value, rows)]
        return [None if None in terms else sum(terms)]

    return Part(
        ["$"],
        expected,
        f"var $: int? = {text_of(start)}",
        f"if {test.code} {{ $ += {value.code} }}",
        depends_on_order=value.code == "row.n",
    )


def indirect_float_sum(rng: random.Random, test: Expression) -> Part:
    before, total = rng.choice([("var $ = (n=0, sum=0.1)", "$.sum"), ("var $: float? = 0.1", "$")])
    return Part(
        [total],
        lambda rows: [math.fsum([0.1, *where(test, column("f"), rows)]) + 0.0],
        before,
        f"{total} = {total} + row.f if {test.code} else {total}",
    )


def key_order(value: Any) -> Any:
    """NaN is greatest, and -0.0 is below 0.0."""
    if not isinstance(value, float):
        return value
    return (True, 0, 0) if math.isnan(value) else (False, value, math.copysign(1, value))


def extreme(rng: random.Random, test: Expression) -> Part:
    score, start_code, start = rng.choice([each for each in SCORES if each[0].code != "row.n"])
    pick = rng.choice([min, max])
    return Part(
        ["$[0]", "$[1]"] if isinstance(start, tuple) else ["$"],
        lambda rows: spread(pick([start, *where(test, score, rows)], key=key_order)),
        f"var $ = {start_code}",
        f"if {test.code} {{ $ = {pick.__name__}($, {score.code}) }}",
    )


def extreme_of_several(rng: random.Random, test: Expression) -> Part:
    pick = rng.choice([min, max])
    return Part(
        ["$"],
        lambda rows: [pick([0.5, *(x for row in filter(test.of, rows) for x in (row.odd, row.f))], key=key_order)],
        "var $ = 0.5",
        f"if {test.code} {{ $ = {pick.__name__}($, row.odd, row.f) }}",
    )


def spread(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple) else [value]


def best_by(rng: random.Random, test: Expression) -> Part:
    score, start_code, start = rng.choice(SCORES)
    relation = rng.choice(list(RELATIONS))
    condition = f"{score.code} {relation} $"
    if score.code in ("row.i", "row.s") and rng.random() < 0.5:
        start_code, start, condition = f"{start_code} if false else null", None, f"($ is null or {condition})"

    def expected(rows: list[Row]) -> list[Any]:
        best, winner, text = start, -1, ""
        for row in filter(test.of, rows):
            if (value := score.of(row)) is not None and (best is None or RELATIONS[relation](value, best)):
                best, winner, text = value, row.id, row.s
        return [*spread(best), winner, text]

    return Part(
        [*(["$[0]", "$[1]"] if isinstance(start, tuple) else ["$"]), "$id", "$text"],
        expected,
        f'var $ = {start_code}; var $id = -1; var $text = ""',
        f"if {test.code} and {condition} {{ $id = row.id; $ = {score.code}; $text = row.s }}",
        depends_on_order=True,
    )


def running_best(rng: random.Random, test: Expression) -> Part:
    """While it is null it takes whatever comes, even a NaN, which nothing then beats."""
    name, kind = rng.choice([("n", "int"), ("odd", "float"), ("f", "float"), ("s", "string")])
    relation = rng.choice(list(RELATIONS))
    wins = f"({rng.choice(['$ is null', '$ == null'])} or row.{name} {relation} $)"
    update = rng.choice([f"if {wins} {{ $ = row.{name} }}", f"$ = row.{name} if {wins} else $"])

    def expected(rows: list[Row]) -> list[Any]:
        best = None
        for value in where(test, column(name), rows):
            if best is None or (value is not None and RELATIONS[relation](value, best)):
                best = value
        return [best]

    return Part(["$"], expected, f"var $: {kind}? = null", f"if {test.code} {{ {update} }}", depends_on_order=True)


def best_row(rng: random.Random, _: Expression) -> Part:
    score, pick = column(rng.choice(["i", "odd", "s", "b"])), rng.choice([min, max])

    def rank(row: Row) -> Any:
        return sort_key(score.of(row), ascending=True)

    call = f"{pick.__name__}(rows, key=row => {score.code})"
    return Part(
        [f"{call}.id", f"{call}.name"],
        lambda rows: [pick(rows, key=rank).id, pick(rows, key=rank).name],
        depends_on_order=True,
    )


def last_present(rng: random.Random, test: Expression) -> Part:
    before, start = rng.choice([("var $: int? = null", None), ("var $ = 9", 9)])
    return Part(
        ["$"],
        lambda rows: [[start, *(n for n in where(test, column("n"), rows) if n is not None)][-1]],
        before,
        f"if {test.code} {{ $ = row.n ?? $ }}",
        depends_on_order=True,
    )


def ends(rng: random.Random, test: Expression) -> Part:
    name = rng.choice(Row._fields)
    value = column(name)
    return Part(
        [f"rows.first().{name}", f"rows.last().{name}", "$"],
        lambda rows: [value.of(rows[0]), value.of(rows[-1]), [-1, *where(test, column("id"), rows)][-1]],
        "var $ = -1",
        f"if {test.code} {{ $ = row.id }}",
        depends_on_order=True,
    )


def flags(rng: random.Random, test: Expression) -> Part:
    # `seen = c or seen` is taken as `if c { seen = true }`, which keeps a last value.
    flag_is_last = rng.random() < 0.3
    update = "$any = {0} or $any; $all = {0} and $all" if flag_is_last else "$any = $any or {0}; $all = $all and {0}"
    return Part(
        ["$any", "$all", f"any({test.code} for row in rows)", f"all([{test.code} for row in rows])"],
        lambda rows: [any(map(test.of, rows)), all(map(test.of, rows))] * 2,
        "var $any = false; var $all = true",
        update.format(test.code),
    )


def library_calls(rng: random.Random, test: Expression) -> Part:
    value, pick = rng.choice(INTS), rng.choice([min, max])
    return Part(
        [
            "len(rows)",
            f"len([row for row in rows if {test.code}])",
            f"sum(row.f for row in rows if {test.code})",
            f"{pick.__name__}([{value.code} for row in rows if {test.code}], default=99)",
        ],
        lambda rows: [
            len(rows),
            sum(map(test.of, rows)),
            math.fsum(where(test, column("f"), rows)) + 0.0,
            pick(where(test, value, rows), default=99),
        ],
    )


def checksum(_: random.Random, test: Expression) -> Part:
    def expected(rows: list[Row]) -> list[Any]:
        total = 0
        for each in where(test, column("id"), rows):
            total = (total * 31 + each) % 1_000_003
        return [total]

    return Part(["$"], expected, "var $ = 0", f"if {test.code} {{ $ = ($ * 31 + row.id) % 1000003 }}", is_fold=False)


SHAPES: list[Callable[[random.Random, Expression], Part]] = [
    *(int_sum, float_sum, nullable_sum, indirect_float_sum),
    *(extreme, extreme_of_several, best_by, best_by, running_best, best_row),
    *(last_present, ends, flags, library_calls),
]


def sort_key(value: Any, ascending: bool) -> Any:
    """For a sort that is reversed unless `ascending`. Null is last either way, and -0.0 is 0.0."""
    if value is None:
        return (2 if ascending else -1, 0)
    return (1, 0) if value != value else (0, value)


def text_of(value: Any) -> str:
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


class Reducer:
    def __init__(self, rng: random.Random, name: str) -> None:
        self.name = name
        keys = ["k", "name", "n", "odd", "b"]
        self.group = rng.sample(keys, rng.choice([0, 1, 1, 1, 2, 3]))
        shapes = rng.choices(SHAPES, k=rng.randint(1, 5))
        self.sort: list[tuple[str, bool]] = []
        if rng.random() < 0.35:
            self.sort = [(each, rng.random() < 0.5) for each in rng.sample([*keys, "s", "f"], rng.randint(1, 3))]
            shapes += [checksum] * rng.randint(0, 1)
        self.parts = [shape(rng, rng.choice(CONDITIONS)) for shape in shapes]
        self.is_fold = all(part.is_fold and not (self.sort and part.depends_on_order) for part in self.parts)

    def code(self) -> str:
        def pieces(of: Callable[[Part], list[str]]) -> list[str]:
            return [each.replace("$", f"v{i}") for i, part in enumerate(self.parts) for each in of(part) if each]

        results = [f"key.{name}" for name in self.group] + pieces(lambda part: part.results)
        options = f"group=[{', '.join(self.group)}]"
        if self.sort:
            options += f", sort=[{', '.join(name for name, _ in self.sort)}]"
            options += f", ascending=[{', '.join(text_of(ascending) for _, ascending in self.sort)}]"
        return "\n".join(
            [
                f"@output({', '.join(f'c{i}: string' for i in range(len(results)))})",
                f"reducer {self.name}(key, rows) {{",
                *pieces(lambda part: [part.before]),
                "for row in rows {",
                *pieces(lambda part: [part.each_row]),
                "}",
                "emit " + ", ".join(f"text_of({each})" for each in results),
                "}",
                f't |> reduce({self.name}, {options}) |> write("{self.name}.csv", header=false)\n',
            ]
        )

    def expected(self, table: list[Row]) -> list[list[str]]:
        rows = list(table)
        for name, ascending in reversed(self.sort):
            rows.sort(key=lambda row: sort_key(getattr(row, name), ascending), reverse=not ascending)
        groups: dict[Any, list[Row]] = {}
        for row in rows:
            groups.setdefault(tuple(sort_key(getattr(row, name), True) for name in self.group), []).append(row)
        lines = []
        for _, group in sorted(groups.items()):
            key = [value + 0.0 if isinstance(value := getattr(group[0], name), float) else value for name in self.group]
            lines.append(list(map(text_of, key + [value for part in self.parts for value in part.expected(group)])))
        return lines


def draw_table(rng: random.Random) -> list[Row]:
    key_count = rng.choice([2, 30, 1000])
    return [
        Row(
            id=number,
            k=rng.randrange(key_count) - key_count // 2,
            name=rng.choice(TEXTS) + rng.choice(["", str(rng.randrange(key_count))]),
            i=rng.randint(-5, 5),
            n=rng.choice([None, -(2**40), -1, 0, 1, 2, 256]),
            f=rng.choice([1e16, -1e16, 0.1, rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30)]),
            odd=rng.choice(ODD_FLOATS),
            s=rng.choice(TEXTS),
            b=rng.random() < 0.3,
        )
        for number in range(rng.choice([40, 400, 2000]))
    ]


def first_fault(mrc: Path, folder: Path, rng: random.Random) -> str | None:
    table = draw_table(rng)
    reducers = [Reducer(rng, f"r{i}") for i in range(REDUCERS_PER_ROUND)]
    with (folder / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Row._fields, *(["" if v is None else text_of(v) for v in row] for row in table)])
    preamble = f'fn text_of(x) -> string {{ return f"{{x}}" }}\nlet t = read("t.csv", columns={COLUMNS})\n'
    script = preamble + "".join(reducer.code() for reducer in reducers)
    (folder / "job.mr").write_text(script)

    def run(*arguments: str, **env: str) -> str:
        env = os.environ | {"XDG_CACHE_HOME": str(folder)} | env
        done = subprocess.run([mrc, *arguments], cwd=folder, env=env, capture_output=True, text=True, timeout=120)
        if done.returncode != 0:
            sys.exit(f"mrc {' '.join(arguments)}: exit status {done.returncode}\n{done.stderr}\n{script}")
        return done.stdout

    for reducer, plan in zip(reducers, run("explain", "job.mr").split("Output at")[1:], strict=True):
        if ("combiner derived from" in plan) != reducer.is_fold:
            return f"this should {'' if reducer.is_fold else 'not '}be a fold:\n{reducer.code()}{plan}"
    expected = [reducer.expected(table) for reducer in reducers]
    for threads, morsel in [(rng.randint(1, 8), 1 << 20), (rng.randint(1, 3), 200), (rng.randint(4, 8), 16)]:
        run("run", "job.mr", "--threads", str(threads), MILLRACE_MORSEL_BYTES=str(morsel))
        for reducer, wanted in zip(reducers, expected, strict=True):
            with (folder / f"{reducer.name}.csv").open(newline="", encoding="utf-8") as file:
                written = list(csv.reader(file))
            if written != wanted:
                pairs = zip([*wanted, None], [*written, None], strict=False)
                python, millrace = next(pair for pair in pairs if pair[0] != pair[1])
                return (
                    f"{threads} threads, morsels of {morsel}:\n{reducer.code()}expected {python}\nwritten  {millrace}"
                )
    return None


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    first_seed = int(sys.argv[2]) if len(sys.argv) == 3 else 0
    for seed in range(first_seed, first_seed + ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            if fault := first_fault(Path(sys.argv[1]).resolve(), Path(folder), random.Random(seed)):
                sys.exit(f"FAILED with seed {seed}: {fault}")
    print(f"{ROUNDS * REDUCERS_PER_ROUND} reducers agree with Python")


if __name__ == "__main__":
    main()
