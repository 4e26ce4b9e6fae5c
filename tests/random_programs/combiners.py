"""Draws reducers that emit their input's columns, and so can have a written combiner or be one."""

from typing import NamedTuple

from random_values import Type

from .draft import Draft
from .expressions import literal
from .folds import extreme, holds
from .model import (
    BOOL,
    CONTAINERS,
    DECIMAL,
    FLOAT,
    INT,
    Code,
    Scope,
    alike,
    constant,
    is_ordered,
    lines,
    variable,
    when,
    within,
)
from .operations import EXTREMES
from .statements import NOTHING, assignment, compound_assignment, declaration, emission, loop_over_rows

MERGING_OPERATORS = {"string": "+", "list": "+", "set": "|", "dict": "|"}


class Spelling(NamedTuple):
    result: Code
    before: Code = NOTHING
    each_row: Code = NOTHING


def ways_to_combine(of: Type, is_proved: bool) -> list[str]:
    ways = ["first", "last"]
    if of in (INT, FLOAT, DECIMAL):
        ways += ["sum"] * 3
    if of == BOOL:
        ways += ["any", "all"]
    # The proof covers no minimum or maximum of containers, or of tuples with floats in them.
    is_provable = of == FLOAT or not any(part.kind in (*CONTAINERS, "float") for part in within(of))
    if is_ordered(of) and (is_provable or not is_proved):
        ways += EXTREMES
    if not is_proved and not of.optional and of.kind in MERGING_OPERATORS:
        ways += ["merge"] * 6
    return ways


def spelt(draft: Draft, way: str, row_type: Type, column: int) -> Spelling:
    """One of the spellings of a way to combine a column."""
    of = row_type.parts[column]
    value, state = constant("row", row_type).field(column).code, variable(draft.name("s"), of)
    first = Code(f"rows.first().f{column}", f"rows[0][{column}]")
    values = alike("[$0 for row in rows]").filled(value)
    if way in ("first", "last"):
        return Spelling(first if way == "first" else Code(f"rows.last().f{column}", f"rows[-1][{column}]"))
    if way in ("any", "all"):
        return Spelling(alike(f"{way}($0)").filled(values))
    if way == "merge":
        empty = alike({"string": '""', "list": "[]"}.get(of.kind, "{}"))
        merging = compound_assignment(state, MERGING_OPERATORS[of.kind], value)
        return Spelling(state.code, declaration(state, empty), merging)
    if way == "sum":
        zero = literal({"int": 0, "float": 0.0, "decimal": "0.00"}[of.kind], of)
        if draft.chance(0.4):
            return Spelling(Code("sum($0)", "exact(sum($0, $1))").filled(values, zero))
        return Spelling(state.code, declaration(state, zero), compound_assignment(state, "+", value))
    if FLOAT not in within(of) and draft.chance(0.5):
        wins = holds(value, "<" if way == "min" else ">", state.code)
        return Spelling(state.code, declaration(state, first), when(wins, assignment(state, value)))
    return Spelling(state.code, declaration(state, first), assignment(state, extreme(way, state.code, value)))


def combining_body(draft: Draft, row_type: Type, ways: list[str]) -> Code:
    """A column whose way is `key` is one of the group's."""
    key_numbers = iter(range(len(ways)))
    spellings = [
        Spelling(Code(f"key.f{column}", f"key[{next(key_numbers)}]"))
        if way == "key"
        else spelt(draft, way, row_type, column)
        for column, way in enumerate(ways)
    ]
    results, befores, updates = zip(*spellings, strict=True)
    loop = loop_over_rows(Scope(), constant("row", row_type), lines(*updates))
    return lines(*befores, loop, emission(list(results)))
