"""What programs are made of: types, code in both languages, places, operations and scopes."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from random_values import Type

BOOL, INT, FLOAT, STRING, UNIT = map(Type, ["bool", "int", "float", "string", "unit"])
DECIMAL = Type("decimal", scale=2)
CONTAINERS = ("list", "set", "dict")
PRODUCTS = ("tuple", "record")


def made_of(kind: str, *parts: Type) -> Type:
    """Besides the kinds of value, a parameter can be `each[item]` or `lambda[argument, result]`."""
    return Type(kind, parts=parts)


def optional(of: Type) -> Type:
    return replace(of, optional=True)


def present(of: Type) -> Type:
    return replace(of, optional=False)


def within(whole: Type) -> Iterator[Type]:
    yield whole
    for part in whole.parts:
        yield from within(part)


def is_ordered(of: Type) -> bool:
    return not any(part.optional or part.kind in ("set", "dict") for part in within(of))


def is_key(of: Type) -> bool:
    return is_ordered(present(of))


class Code(NamedTuple):
    """One expression, or some lines, in Millrace and in the Python of `meanings` and `table_meanings`."""

    mr: str
    py: str

    def filled(self, *arguments: "Code") -> "Code":
        """With the arguments in place of `$0`, `$1` and so on."""
        return Code(
            re.sub(r"\$(\d)", lambda hole: arguments[int(hole[1])].mr, self.mr),
            re.sub(r"\$(\d)", lambda hole: arguments[int(hole[1])].py, self.py),
        )


def alike(text: str) -> Code:
    return Code(text, text)


def joined(separator: str, pieces: Iterable[Code]) -> Code:
    given = list(pieces)
    return Code(separator.join(mr for mr, _ in given if mr), separator.join(py for _, py in given if py))


def lines(*statements: Code) -> Code:
    return joined("\n", statements)


def headed(header: Code, body: Code) -> Code:
    indent = " " * 4
    return Code(
        f"{header.mr} {{\n{textwrap.indent(body.mr, indent)}\n}}",
        f"{header.py}:\n{textwrap.indent(body.py or 'pass', indent)}",
    )


def when(condition: Code, body: Code, otherwise: Code | None = None) -> Code:
    branch = headed(alike("if $0").filled(condition), body)
    return lines(branch, headed(alike("else"), otherwise)) if otherwise else branch


@dataclass(frozen=True)
class Place:
    """A variable or a part of one. If it can be changed, `cell` is the Python for its `meanings.Cell`."""

    type: Type
    code: Code
    root: str = ""
    cell: str = ""

    @property
    def target(self) -> Code:
        """As the argument for a `var` parameter."""
        return Code(self.code.mr, self.cell)

    def part(self, of: Type, spelling: str, key: str) -> "Place":
        if not self.cell:
            return Place(of, Code(self.code.mr + spelling, f"{self.code.py}[{key}]"), self.root)
        cell = f"Part({self.cell}, {key})"
        return Place(of, Code(self.code.mr + spelling, f"{cell}.value"), self.root, cell)

    def field(self, number: int) -> "Place":
        spelling = f".f{number}" if self.type.kind == "record" else f"[{number}]"
        return self.part(self.type.parts[number], spelling, str(number))

    def item(self, key: str) -> "Place":
        return self.part(self.type.parts[-1], f"[{key}]", key)

    def with_fields(self) -> Iterator["Place"]:
        yield self
        if self.type.kind in PRODUCTS and not self.type.optional:
            for number in range(len(self.type.parts)):
                yield from self.field(number).with_fields()


def constant(name: str, of: Type) -> Place:
    return Place(of, alike(name), name)


def variable(name: str, of: Type) -> Place:
    return Place(of, Code(name, f"{name}.value"), name, name)


@dataclass(frozen=True)
class Operation:
    """An operator or function, whose types may hold the variables of `operations`."""

    result: Type
    parameters: tuple[Type, ...]
    code: Code
    changes_first: bool = False
    may_reject: bool = False


@dataclass(frozen=True)
class Scope:
    """What code can use and do at some point."""

    places: tuple[Place, ...] = ()
    # A function's lambdas and its call of itself.
    callables: tuple[Operation, ...] = ()
    # The variable that expressions should lean towards, so that a statement reads what it changes.
    favourite: str = ""
    # A string that gets each variable as its scope ends, so that a wrong value shows in the output.
    journal: Place | None = None
    loop_exits: tuple[str, ...] = ()
    result: Type | None = None
    emitted: Type | None = None
    rows: Type | None = None
    may_reject: bool = False
    may_report: bool = False

    def plus(self, *places: Place) -> "Scope":
        return replace(self, places=self.places + tuple(part for place in places for part in place.with_fields()))

    def read_only(self, root: str | None = None) -> "Scope":
        places = (replace(place, cell="") if root in (None, place.root) else place for place in self.places)
        return replace(self, places=tuple(places))

    def without(self, root: str) -> "Scope":
        return replace(self, places=tuple(place for place in self.places if place.root != root))

    def without_effects(self) -> "Scope":
        return replace(self.read_only(), may_reject=False)

    def changeable(self) -> list[Place]:
        return [place for place in self.places if place.cell]
