"""Draws an expression of exactly the type that is wanted."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from random_values import Type

from .draft import Draft
from .model import (
    BOOL,
    CONTAINERS,
    PRODUCTS,
    STRING,
    Code,
    Operation,
    Place,
    Scope,
    alike,
    constant,
    joined,
    made_of,
    optional,
    present,
    within,
)
from .operations import (
    BOUNDS,
    CHANGES,
    COMPARISONS,
    CONDITIONS,
    OPERATIONS,
    PASSING_NULL,
    Bindings,
    bound,
    list_of,
    match,
)

MOST_TYPE_PARTS = 8
BRACKETS = {"list": alike("[$0]"), "dict": alike("({$0})"), "set": Code("({$0})", "as_set([$0])")}
NULL = Code("null", "None")
Choices = list[tuple[float, Callable[[], Code]]]


def literal(value: Any, of: Type) -> Code:
    if of.kind == "decimal":
        return Code(f'decimal("{value}")', f'Decimal("{value}")')
    if of.kind in ("int", "float"):
        return Code(f"({value})" if str(value).startswith("-") else str(value), f'{of.kind}("{value}")')
    return Code(json.dumps(value, ensure_ascii=False), repr(value))


def product(kind: str, fields: Sequence[Code]) -> Code:
    labelled = (f"f{number}={field.mr}" if kind == "record" else field.mr for number, field in enumerate(fields))
    return Code(f"({', '.join(labelled)})", f"({joined(', ', fields).py},)")


class Expressions:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.rng = draft.rng

    def pick(self, scope: Scope, places: Sequence[Place]) -> Place:
        """Leans towards the favourite, the changeable and the recent."""
        weights = [
            (number + 1) * (8 if place.root == scope.favourite else 2 if place.cell else 1)
            for number, place in enumerate(places)
        ]
        return self.rng.choices(places, weights)[0]

    def some_type(self, scope: Scope, fits: Callable[[Type], bool] = lambda _: True) -> Type:
        at_hand = [part for place in scope.places[-12:] for part in within(place.type)]
        types = [of for of in at_hand + self.draft.types if fits(of) and len(list(within(of))) <= MOST_TYPE_PARTS]
        return self.rng.choice(types)

    def of_type(self, scope: Scope, wanted: Type, depth: int) -> Code:
        if wanted.kind == "each":
            return self.walkable(scope, wanted.parts[0], depth)
        if wanted.kind == "lambda":
            argument = constant(self.draft.name("x"), wanted.parts[0])
            inside = replace(scope.without_effects().plus(argument), favourite=argument.root)
            body = self.of_type(inside, wanted.parts[1], depth)
            return Code("$0 => $1", "(lambda $0: $1)").filled(argument.code, body)
        if scope.may_reject and self.draft.chance(0.04):
            return self.or_rejected(scope, wanted, depth)
        places = [place for place in scope.places if place.type == wanted]
        if places and self.draft.chance(0.9 if depth <= 0 else 0.25):
            return self.pick(scope, places).code
        if depth <= 0 and wanted == BOOL and scope.places and self.draft.chance(0.8):
            return self.draft.weighted(self.calls(scope, COMPARISONS, BOOL, 1, 1))()
        if depth <= 0:
            return self.constructed(scope, wanted, 0)
        choices: Choices = [(2, lambda: self.constructed(scope, wanted, depth))]
        callables = [*scope.callables, *self.draft.functions]
        for weight, operations in [(8, OPERATIONS), (3, CHANGES), (3, callables)]:
            choices += self.calls(scope, operations, wanted, depth, weight)
        if wanted.kind in CONTAINERS and not wanted.optional:
            choices.append((3, lambda: self.comprehension(scope, wanted, depth)))
        if wanted == STRING and scope.places:
            choices.append((1, lambda: self.formatted(scope)))
        if wanted.optional:
            choices += self.calls(scope, PASSING_NULL, present(wanted), depth, 4, self.passing_null)
        return self.draft.weighted(choices)()

    def convertible_to(self, scope: Scope, wanted: Type, depth: int) -> Code:
        """For where the type is known already."""
        if wanted.optional and self.draft.chance(0.4):
            return NULL if self.draft.chance(0.3) else self.of_type(scope, present(wanted), depth)
        if wanted.kind in CONTAINERS and not wanted.optional and self.draft.chance(0.1):
            return alike("[]" if wanted.kind == "list" else "{}")
        return self.of_type(scope, wanted, depth)

    def fresh(self, scope: Scope, wanted: Type) -> Code:
        """A value that nothing else refers to, and which a change therefore overwrites or frees."""
        if wanted.optional:
            return alike("($0 if $1 else $2)").filled(self.fresh(scope, present(wanted)), self.condition(scope), NULL)
        if wanted == STRING:
            return alike('($0 + "," + $1)').filled(*(self.of_type(scope, STRING, 0) for _ in range(2)))
        if not wanted.parts:
            return self.of_type(scope, wanted, 0)
        return self.assembled(wanted, lambda part: self.fresh(scope, part))

    def condition(self, scope: Scope, depth: int = 1) -> Code:
        return self.draft.weighted(self.calls(scope, CONDITIONS, BOOL, depth, 1))()

    def seldom(self, scope: Scope) -> Code:
        """A condition that few rows meet."""
        return Code("(crc32($0) % 7 == 0)", "(checksum($0) % 7 == 0)").filled(self.of_type(scope, STRING, 0))

    def or_rejected(self, scope: Scope, wanted: Type, depth: int) -> Code:
        reason, value = self.of_type(scope.without_effects(), STRING, 1), self.of_type(scope, wanted, depth)
        code = Code("(reject($0) if $1 else $2)", "(reject() if $1 else $2)")
        return code.filled(reason, self.seldom(scope), value)

    def constructed(self, scope: Scope, wanted: Type, depth: int) -> Code:
        if wanted.optional:
            value = self.of_type(scope, present(wanted), depth - 1)
            return alike("($0 if $1 else $2)").filled(value, self.condition(scope, 0), NULL)
        if not wanted.parts:
            return literal(self.draft.values.scalar(wanted), wanted)
        if self.draft.chance(0.15):
            # A container of literals is made once, and shared by all threads.
            scope, depth = Scope(), 0
        return self.assembled(wanted, lambda part: self.of_type(scope, part, depth - 1))

    def assembled(self, wanted: Type, draw_part: Callable[[Type], Code]) -> Code:
        if wanted.kind in PRODUCTS:
            return product(wanted.kind, [draw_part(part) for part in wanted.parts])
        count = self.rng.randint(1, 3 if len(list(within(wanted))) <= 3 else 1)
        return BRACKETS[wanted.kind].filled(
            joined(", ", (joined(": ", map(draw_part, wanted.parts)) for _ in range(count)))
        )

    def formatted(self, scope: Scope) -> Code:
        usable = [place for place in scope.places if len(place.type.parts) <= 3 and '"' not in place.code.mr]
        shown = [self.pick(scope, usable) for _ in range(2)]
        return Code(
            'f"' + " ".join(f"{{{place.code.mr}}}" for place in shown) + '"',
            '" ".join([' + ", ".join(f"text_of({p.code.py}, {self.draft.python_name(p.type)})" for p in shown) + "])",
        )

    def walkable(self, scope: Scope, item: Type, depth: int) -> Code:
        """An argument for a parameter of type `each[item]`."""
        direct = [place for place in scope.places if not place.type.optional and item_of(place.type) == item]
        if direct and self.draft.chance(0.6 if depth <= 0 else 0.3):
            return self.pick(scope, direct).code
        if depth >= 0 and self.draft.chance(0.4):
            return self.comprehension(scope, list_of(item), depth)
        return self.of_type(scope, list_of(item), depth)

    def loop_header(self, scope: Scope, depth: int, rows: Type | None = None) -> tuple[Code, Scope]:
        """`for … in …`, and the scope inside. Given the type of `rows`, it walks those."""
        walked = ""
        walkable = [place for place in scope.places if item_of(place.type) and place.type != optional(STRING)]
        if rows:
            item, source = rows, alike("rows")
        elif walkable and self.draft.chance(0.5):
            place = self.pick(scope, walkable)
            walked = place.root if place.cell else ""
            item, source = item_of(place.type) or STRING, Code(place.code.mr, f"{place.code.py} or []")
            if place.type.kind == "dict" and self.draft.chance(0.7):
                item, source = made_of("tuple", *place.type.parts), Code("$0.items()", "($0 or {}).items()")
                source = source.filled(place.code)
        else:
            item = self.some_type(scope)
            source = self.of_type(scope, list_of(item), max(depth, 1))
        unpacks = item.kind == "tuple" and not item.optional and self.draft.chance(0.6)
        names = [constant(self.draft.name("x"), of) for of in (item.parts if unpacks else [item])]
        header = Code("for $0 in $1", "for $0 in counted($1)").filled(joined(", ", (n.code for n in names)), source)
        return header, replace(scope.plus(*names), favourite=walked or names[-1].root)

    def comprehension(self, scope: Scope, wanted: Type, depth: int, rows: Type | None = None) -> Code:
        header, inside = self.loop_header(scope, depth - 1, rows or (scope.rows if self.draft.chance(0.3) else None))
        clauses = [header]
        if self.draft.chance(0.15):
            header, inside = self.loop_header(inside, 0)
            clauses.append(header)
        if self.draft.chance(0.3):
            clauses.append(alike("if $0").filled(self.condition(inside)))
        item = joined(": ", (self.of_type(inside, part, depth - 1) for part in wanted.parts))
        return BRACKETS[wanted.kind].filled(joined(" ", [item, *clauses]))

    def calls(
        self,
        scope: Scope,
        operations: Sequence[Operation],
        wanted: Type,
        depth: int,
        weight: float,
        adapt: Callable[[Operation], Operation] = lambda operation: operation,
    ) -> Choices:
        """A way to call one of `operations`, if any can give what is wanted here."""
        usable = self.usable(scope, operations, wanted, scope.changeable())

        def draw() -> Code:
            operation, bindings, targets = self.rng.choice(usable)
            target = self.pick(scope, targets) if targets else None
            return self.call(scope, adapt(self.instance(scope, operation, bindings, target)), depth, target)

        return [(weight, draw)] if usable else []

    @staticmethod
    def usable(
        scope: Scope, operations: Sequence[Operation], wanted: Type, changeable: list[Place]
    ) -> list[tuple[Operation, Bindings, list[Place]]]:
        """Each with the places that it could change."""
        found = []
        for operation in operations:
            bindings = match(operation.result, wanted, {})
            if bindings is None or (operation.may_reject and not scope.may_reject):
                continue
            first = operation.parameters[0]
            targets = [p for p in changeable if operation.changes_first and match(first, p.type, bindings) is not None]
            if targets or not operation.changes_first:
                found.append((operation, bindings, targets))
        return found

    def instance(self, scope: Scope, operation: Operation, bindings: Bindings, target: Place | None) -> Operation:
        """Settles the type variables, where it can so that some variable fits a parameter."""
        for parameter in operation.parameters:
            places = [target] if target else [place for place in scope.places if len(place.type.parts) <= 3]
            fitting = [place for place in places if match(parameter, place.type, bindings) is not None]
            if fitting:
                bindings = match(parameter, self.pick(scope, fitting).type, bindings) or {}
            for part in within(parameter):
                if part.kind in BOUNDS and part.kind not in bindings:
                    bindings = bindings | {part.kind: self.some_type(scope, BOUNDS[part.kind])}
        parameters = tuple(bound(parameter, bindings) for parameter in operation.parameters)
        python = re.sub(r"@(\d)", lambda hole: self.draft.python_name(parameters[int(hole[1])]), operation.code.py)
        code = Code(operation.code.mr, python)
        return replace(operation, result=bound(operation.result, bindings), parameters=parameters, code=code)

    @staticmethod
    def passing_null(operation: Operation) -> Operation:
        numbers = range(len(operation.parameters))
        names = [alike(f"given{number}") for number in numbers]
        function = f"lambda {joined(', ', names).py}: {operation.code.filled(*names).py}"
        python = f"unless_null({function}, {', '.join(f'${number}' for number in numbers)})"
        first, *others = operation.parameters
        return replace(operation, parameters=(optional(first), *others), code=Code(operation.code.mr, python))

    def call(self, scope: Scope, operation: Operation, depth: int, target: Place | None = None) -> Code:
        arguments = [target.target] if target else []
        if target:
            scope = replace(scope, favourite=target.root)
        for parameter in operation.parameters[len(arguments) :]:
            # A `var` argument is exclusive, so a lambda beside it cannot read it.
            visible = scope.without(target.root) if target and parameter.kind == "lambda" else scope
            argument = self.of_type(visible, parameter, depth - 1)
            arguments.append(alike("($0)").filled(argument) if argument.mr.isdigit() else argument)
        return operation.code.filled(*arguments)

    def read_then_changed(self, scope: Scope, place: Place) -> tuple[Code, Type]:
        """An operation on `place`, whose next operand changes it. The first must keep the value that it had."""
        scope = replace(scope, favourite=place.root)
        usable = [
            (operation, bindings)
            for operation in [*OPERATIONS, *self.draft.functions]
            if len(operation.parameters) == 2
            and not (operation.changes_first or operation.may_reject)
            and operation.parameters[1].kind not in ("each", "lambda")
            and (bindings := match(operation.parameters[0], place.type, {})) is not None
        ]
        operation, bindings = self.rng.choice(usable)
        operation = self.instance(scope, operation, bindings, None)
        # The second fresh value is apt to take the memory that the change has freed.
        changing = alike("(len([exchange($0, $1)]), $2, $3)[2]").filled(
            place.target,
            self.fresh(scope, place.type),
            self.fresh(scope, place.type),
            self.of_type(scope, operation.parameters[1], 1),
        )
        return operation.code.filled(alike("($0)").filled(place.code), changing), operation.result


def item_of(walked: Type) -> Type | None:
    if walked.kind == "string":
        return STRING
    return walked.parts[0] if walked.kind in CONTAINERS else None
