"""The operators and library functions that expressions are built from, and how to match their types."""

from collections.abc import Callable
from dataclasses import replace

from random_values import Type

from .meanings import RELATIONS
from .model import (
    BOOL,
    DECIMAL,
    FLOAT,
    INT,
    STRING,
    UNIT,
    Code,
    Operation,
    is_key,
    is_ordered,
    made_of,
    optional,
    present,
)

PAIR = made_of("tuple", STRING, INT)
# Type variables, and what each can stand for.
BOUNDS: dict[str, Callable[[Type], bool]] = {
    "any": lambda _: True,
    "other": lambda _: True,
    "plain": lambda of: not of.optional,
    "ordered": is_ordered,
    "comparable": is_key,
    "number": lambda of: of in (INT, FLOAT, DECIMAL),
    "key": lambda of: of in (STRING, INT),
    "member": lambda of: of in (STRING, INT, PAIR),
}
ANY, OTHER, PLAIN, ORDERED, COMPARABLE, NUMBER, KEY, MEMBER = map(Type, BOUNDS)
Bindings = dict[str, Type]


def match(pattern: Type, actual: Type, bindings: Bindings) -> Bindings | None:
    if pattern.optional:
        return match(present(pattern), present(actual), bindings) if actual.optional else None
    if pattern.kind in BOUNDS:
        fits = actual != UNIT and BOUNDS[pattern.kind](actual) and bindings.get(pattern.kind, actual) == actual
        return bindings | {pattern.kind: actual} if fits else None
    if actual.optional or (pattern.kind, len(pattern.parts)) != (actual.kind, len(actual.parts)):
        return None
    for part, actual_part in zip(pattern.parts, actual.parts, strict=True):
        if (more := match(part, actual_part, bindings)) is None:
            return None
        bindings = more
    return bindings


def bound(pattern: Type, bindings: Bindings) -> Type:
    if pattern.kind in bindings:
        return optional(bindings[pattern.kind]) if pattern.optional else bindings[pattern.kind]
    return replace(pattern, parts=tuple(bound(part, bindings) for part in pattern.parts))


def list_of(item: Type) -> Type:
    return made_of("list", item)


def each(item: Type) -> Type:
    return made_of("each", item)


def gives(result: Type, parameters: list[Type], mr: str, py: str | None = None) -> Operation:
    """In the Python, `@0` stands for the type of `$0`."""
    return Operation(result, tuple(parameters), Code(mr, py or mr))


def changes(result: Type, parameters: list[Type], mr: str, py: str) -> Operation:
    return replace(gives(result, parameters, mr, py), changes_first=True)


LIST, STRINGS, SET = list_of(ANY), list_of(STRING), made_of("set", MEMBER)
DICT = made_of("dict", KEY, ANY)
SORT_KEY = made_of("lambda", ANY, ORDERED)
EXTREMES = ["min", "max"]

# These give null if their first argument is null.
PASSING_NULL = [
    gives(STRING, [STRING, STRING], "($0 + $1)", "add($0, $1)"),
    gives(NUMBER, [NUMBER, NUMBER], "($0 + $1)", "add($0, $1)"),
    gives(NUMBER, [NUMBER, NUMBER], "($0 - $1)", "subtract($0, $1)"),
    gives(NUMBER, [NUMBER], "abs($0)"),
    gives(INT, [INT, INT], "($0 * $1 % 101)", "(exact($0 * $1) % 101)"),
    gives(INT, [INT], "($0 % 3)"),
    gives(INT, [STRING], "len($0)"),
    gives(INT, [STRING, STRING], "$0.find($1)"),
    gives(STRING, [STRING, INT], "$0[$1:]"),
    gives(STRING, [STRING, INT], "$0[:$1]"),
    gives(STRING, [STRING], "$0[1:-1]"),
    gives(STRING, [STRING], "$0[::-1]"),
    gives(STRING, [STRING], "($0 * 2)"),
    *(gives(STRING, [STRING], f"$0.{name}()") for name in ["strip", "lstrip", "lower", "upper"]),
    *(gives(STRING, [STRING, STRING], f"$0.{name}($1)") for name in ["rstrip", "removeprefix", "removesuffix"]),
    gives(STRING, [STRING, STRING], '$0.replace("a", $1, 2)'),
    gives(STRING, [STRING], "$0.ljust(3)"),
    gives(STRING, [STRING], '$0.split(",")[-1]'),
    gives(STRING, [STRING], '$0.partition(" ")[2]'),
    gives(STRINGS, [STRING], "$0.split()"),
    gives(STRINGS, [STRING], '$0.split(",")'),
    gives(STRINGS, [STRING], '$0.rsplit(" ", 1)'),
    gives(STRINGS, [STRING], "$0.splitlines()"),
    gives(STRINGS, [STRING], '$0.find_all("[a-z]+")', 're.findall("[a-z]+", $0)'),
]

# These take what `for` can walk first, and are folds if that is a comprehension over a reducer's rows.
SUMMARIES = [
    gives(INT, [each(INT)], "sum($0)", "exact(sum($0))"),
    gives(FLOAT, [each(FLOAT)], "sum($0)", "exact(sum($0, 0.0))"),
    gives(DECIMAL, [each(DECIMAL)], "sum($0)", 'exact(sum($0, Decimal("0.00")))'),
    gives(BOOL, [each(BOOL)], "any($0)"),
    gives(BOOL, [each(BOOL)], "all($0)"),
    *(gives(ORDERED, [each(ORDERED), ORDERED], f"{f}($0, default=$1)", f"extreme({f}, $0, $1)") for f in EXTREMES),
    *(
        gives(ANY, [each(ANY), SORT_KEY, ANY], f"{f}($0, key=$1, default=$2)", f"extreme_by({f}, $0, $1, $2)")
        for f in EXTREMES
    ),
]

COMPARISONS = [gives(BOOL, [COMPARABLE, COMPARABLE], f"($0 {r} $1)", f'holds($0, "{r}", $1)') for r in RELATIONS]

CONDITIONS = [
    *COMPARISONS,
    gives(BOOL, [ANY, ANY], "($0 == $1)", "equal($0, $1)"),
    gives(BOOL, [ANY, ANY], "($0 != $1)", "(not equal($0, $1))"),
    gives(BOOL, [INT], "($0 % 2 == 0)"),
    gives(BOOL, [STRING], "(len($0) > 3)"),
    gives(BOOL, [optional(PLAIN)], "($0 is null)", "($0 is None)"),
    gives(BOOL, [BOOL, BOOL], "($0 and $1)"),
    gives(BOOL, [BOOL, BOOL], "($0 or $1)"),
    gives(BOOL, [BOOL], "(not $0)"),
    gives(BOOL, [STRING, STRING], "($0 in $1)"),
    gives(BOOL, [MEMBER, SET], "($0 in $1)"),
    gives(BOOL, [KEY, DICT], "($0 not in $1)"),
    gives(BOOL, [SET, SET], "($0 <= $1)", "($0.keys() <= $1.keys())"),
]

CONTAINER_OPERATIONS = [
    *(gives(INT, [container], "len($0)") for container in [LIST, SET, DICT]),
    gives(INT, [list_of(PLAIN), PLAIN], "$0.count($1)", "occurrences($0, $1)"),
    gives(STRING, [STRING, each(STRING)], "$0.join($1)"),
    gives(LIST, [LIST, LIST], "($0 + $1)", "add($0, $1)"),
    gives(LIST, [LIST], "($0 * 2)"),
    gives(LIST, [LIST, INT], "$0[$1:]"),
    gives(LIST, [LIST], "$0[:2]"),
    gives(LIST, [LIST], "$0[::-1]"),
    gives(LIST, [each(ANY)], "list($0)"),
    gives(LIST, [each(ANY)], "reversed($0)", "list($0)[::-1]"),
    gives(list_of(ORDERED), [each(ORDERED)], "sorted($0)", "in_order($0)"),
    gives(LIST, [each(ANY), SORT_KEY, BOOL], "sorted($0, key=$1, reverse=$2)", "in_order($0, $1, $2)"),
    gives(list_of(KEY), [DICT], "$0.keys()", "list($0)"),
    gives(LIST, [DICT], "$0.values()", "list($0.values())"),
    gives(list_of(made_of("tuple", KEY, ANY)), [DICT], "$0.items()", "list($0.items())"),
    gives(list_of(made_of("tuple", INT, ANY)), [each(ANY)], "enumerate($0)", "list(enumerate($0))"),
    gives(list_of(made_of("tuple", ANY, OTHER)), [each(ANY), each(OTHER)], "zip($0, $1)", "list(zip($0, $1))"),
    gives(list_of(INT), [INT], "range($0 % 4)", "list(range($0 % 4))"),
    gives(SET, [each(MEMBER)], "set($0)", "as_set($0)"),
    gives(SET, [SET, SET], "($0 | $1)"),
    gives(SET, [SET, SET], "($0 - $1)", "subtract($0, $1)"),
    gives(SET, [SET, SET], "($0 & $1)", "common($0, $1)"),
    gives(DICT, [DICT, DICT], "($0 | $1)"),
    gives(DICT, [list_of(made_of("tuple", KEY, ANY))], "dict($0)"),
    gives(optional(PLAIN), [made_of("dict", KEY, PLAIN), KEY], "$0.get($1)"),
    gives(ANY, [DICT, KEY, ANY], "$0.get($1, $2)"),
    gives(ANY, [LIST, ANY], "($0 + [$1])[0]"),
]

OPERATIONS = [
    *PASSING_NULL,
    *SUMMARIES,
    *CONDITIONS,
    *CONTAINER_OPERATIONS,
    gives(ANY, [ANY, BOOL, ANY], "($0 if $1 else $2)"),
    gives(ANY, [made_of("tuple", OTHER, ANY)], "$0[1]"),
    gives(PLAIN, [optional(PLAIN), PLAIN], "($0 ?? $1)", "(lambda given: $1 if given is None else given)($0)"),
    gives(optional(PLAIN), [optional(made_of("record", PLAIN, OTHER))], "$0.f0", "($0 or [None])[0]"),
    *(gives(ORDERED, [ORDERED, ORDERED], f"{f}($0, $1)", f"extreme({f}, [$0, $1])") for f in EXTREMES),
    gives(FLOAT, [INT], "($0 / 4)"),
    gives(STRING, [ANY], "to_json($0)", "as_json($0, @0)"),
    gives(STRING, [PLAIN], "string($0)", "text_of($0, @0)"),
    gives(optional(STRING), [STRING], '$0.extract("([a-z]+) ")', 'extract($0, "([a-z]+) ")'),
]

# Every program has it, so that an operand of any type can change a variable.
EXCHANGE = Code(
    "fn exchange[T](var place: T, value: T) -> T {\n    let old = place\n    place = value\n    return old\n}", ""
)

# Those that fail on an empty container are guarded, or else hardly any code that has one would be suitable.
CHANGES = [
    changes(ANY, [ANY, ANY], "exchange($0, $1)", "exchange($0, $1)"),
    changes(UNIT, [LIST, ANY], "$0.append($1)", 'change($0, "append", $1)'),
    changes(UNIT, [LIST, each(ANY)], "$0.extend($1)", 'change($0, "extend", $1)'),
    changes(UNIT, [LIST, INT, ANY], "$0.insert($1, $2)", 'change($0, "insert", $1, $2)'),
    changes(UNIT, [LIST], "$0.reverse()", 'change($0, "reverse")'),
    changes(UNIT, [list_of(ORDERED)], "$0.sort()", "update($0, in_order)"),
    changes(UNIT, [LIST, SORT_KEY], "$0.sort(key=$1)", "update($0, in_order, $1)"),
    *(changes(UNIT, [container], "$0.clear()", 'change($0, "clear")') for container in [LIST, SET, DICT]),
    changes(UNIT, [SET, MEMBER], "$0.add($1)", 'change($0, "setdefault", $1)'),
    changes(UNIT, [SET, MEMBER], "$0.discard($1)", 'change($0, "pop", $1, None)'),
    changes(UNIT, [SET, each(MEMBER)], "$0.update($1)", 'change($0, "update", as_set($1))'),
    changes(UNIT, [SET, each(MEMBER)], "$0.difference_update($1)", "update($0, subtract, as_set($1))"),
    changes(UNIT, [DICT, DICT], "$0.update($1)", 'change($0, "update", $1)'),
    changes(ANY, [DICT, KEY, ANY], "$0.pop($1, $2)", 'change($0, "pop", $1, $2)'),
    changes(ANY, [DICT, KEY, ANY], "$0.setdefault($1, $2)", 'change($0, "setdefault", $1, $2)'),
    changes(ANY, [LIST, ANY], "($0.pop() if len($0) > 0 else $1)", '(change($0, "pop") if $0.value else $1)'),
    changes(ANY, [LIST, ANY], "($0.pop(0) if len($0) > 0 else $1)", '(change($0, "pop", 0) if $0.value else $1)'),
    changes(
        MEMBER, [SET, MEMBER], "($0.pop() if len($0) > 0 else $1)", '(change($0, "popitem")[0] if $0.value else $1)'
    ),
    changes(
        ANY, [DICT, ANY], "($0.popitem()[1] if len($0) > 0 else $1)", '(change($0, "popitem")[1] if $0.value else $1)'
    ),
]

# For each kind of value, the operators that can go before `=`, with their names in `meanings`.
COMPOUND_OPERATORS = {
    **{kind: {"+": "add", "-": "subtract"} for kind in ["int", "float", "decimal"]},
    **{kind: {"+": "add"} for kind in ["string", "list"]},
    "set": {"|": "merge", "-": "subtract"},
    "dict": {"|": "merge"},
}
