"""Draws the bodies of reducers that are folds, or that just fail to be."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from random_values import Type

from .expressions import NULL
from .meanings import RELATIONS
from .model import (
    BOOL,
    CONTAINERS,
    DECIMAL,
    FLOAT,
    INT,
    STRING,
    UNIT,
    Code,
    Place,
    Scope,
    alike,
    constant,
    headed,
    is_ordered,
    lines,
    made_of,
    optional,
    present,
    variable,
    when,
    within,
)
from .operations import EXTREMES, SUMMARIES, list_of
from .statements import NOTHING, Ending, Statements, assignment, compound_assignment, declaration, loop_over_rows

# The chance of each departure from what a fold may do.
STRAY = 0.02


class Summary(NamedTuple):
    """Variables from before the loop, and a way to draw a statement that updates them."""

    variables: list[Place]
    update: Ending


def holds(left: Code, relation: str, right: Code) -> Code:
    return Code(f"$0 {relation} $1", f'holds($0, "{relation}", $1)').filled(left, right)


def extreme(function: str, *arguments: Code) -> Code:
    holes = ", ".join(f"${number}" for number in range(len(arguments)))
    return Code(f"{function}({holes})", f"extreme({function}, [{holes}])").filled(*arguments)


def or_else(value: Code, fallback: Code) -> Code:
    return Code("$0 ?? $1", "(lambda given: $1 if given is None else given)($0)").filled(value, fallback)


class Folds(Statements):
    def state(self, scope: Scope, fits: Callable[[Type], bool]) -> Place:
        def is_plain(of: Type) -> bool:
            return fits(of) and not any(part.kind in CONTAINERS for part in within(of))

        return variable(self.draft.name("s"), self.some_type(scope, fits if self.draft.chance(STRAY) else is_plain))

    def term(self, scope: Scope, of: Type) -> Code:
        return self.of_type(scope, of, self.rng.choice([0, 0, 1, 2]))

    def total(self, _: Scope) -> Summary:
        number = self.rng.choice([INT, INT, FLOAT, DECIMAL])
        whole = self.draft.weighted([(5, number), (1, optional(number)), (1, made_of("record", STRING, number))])
        state = variable(self.draft.name("s"), whole)
        place = state.field(1) if whole.parts else state

        def update(scope: Scope) -> Code:
            term = self.term(scope, place.type if self.draft.chance(0.3) else number)
            if place.type.optional or self.draft.chance(0.5):
                return compound_assignment(place, self.rng.choice("+-"), term)
            spellings = [
                Code("$1 + $0", "add($1, $0)"),
                Code("$0 - $1 + $2", "add(subtract($0, $1), $2)"),
                Code("$0 + $1 if $3 else $0", "add($0, $1) if $3 else $0"),
                Code("$0 if $3 else $0 - $1", "$0 if $3 else subtract($0, $1)"),
                Code("$1 - $0", "subtract($1, $0)"),
            ]
            spelling = self.rng.choices(spellings, [1, 1, 1, 1, 4 * STRAY])[0]
            return assignment(place, spelling.filled(place.code, term, self.term(scope, number), self.condition(scope)))

        return Summary([state], update)

    def least_or_greatest(self, scope: Scope) -> Summary:
        state, usual = self.state(scope, is_ordered), self.rng.choice(EXTREMES)

        def update(scope: Scope) -> Code:
            arguments = [self.term(scope, state.type) for _ in range(self.rng.choice([1, 1, 2]))]
            arguments.insert(self.rng.choice([0, 0, 1]), state.code)
            return assignment(
                state, extreme(self.rng.choice(EXTREMES) if self.draft.chance(4 * STRAY) else usual, *arguments)
            )

        return Summary([state], update)

    def best_row(self, scope: Scope) -> Summary:
        leader = self.state(scope, is_ordered)
        if starts_null := self.draft.chance(0.4):
            leader = replace(leader, type=optional(leader.type))
        prizes = [self.state(scope, lambda _: True) for _ in range(self.rng.choice([0, 1, 1, 2]))]

        def update(scope: Scope) -> Code:
            scope = scope.without_effects()
            # The compiler sees that a score is what the leader takes only if it is simple.
            scored = leader.type if self.draft.chance(0.15) else present(leader.type)
            score = self.of_type(scope, scored, self.draft.chance(0.2))
            left, right = self.rng.sample([score, leader.code], 2)
            wins = holds(left, self.rng.choice(list(RELATIONS)), right)
            if starts_null and not self.draft.chance(STRAY):
                wins = Code("($0 is null or $1)", "($0 is None or $1)").filled(leader.code, wins)
            if self.draft.chance(0.3):
                wins = alike(self.rng.choice(["$1 and $0"] * 5 + ["$0 and $1"])).filled(wins, self.condition(scope))
            if not prizes and self.draft.chance(0.4):
                return assignment(leader, alike("$0 if $1 else $2").filled(score, wins, leader.code))
            # What a winner takes is worked out for every row, and so only what cannot fail is allowed in a fold.
            takings = [assignment(p, self.convertible_to(scope, p.type, self.draft.chance(0.08))) for p in prizes]
            takings.append(assignment(leader, self.term(scope, leader.type) if self.draft.chance(STRAY) else score))
            self.rng.shuffle(takings)
            return when(wins, lines(*takings))

        return Summary([leader, *prizes], update)

    def latest(self, scope: Scope) -> Summary:
        state = self.state(scope, lambda _: True)

        def update(scope: Scope) -> Code:
            if state.type.optional and self.draft.chance(2 * STRAY):
                return assignment(state, or_else(state.code, self.term(scope, state.type)))
            if self.draft.chance(0.4):
                return assignment(state, or_else(self.term(scope, optional(state.type)), state.code))
            return assignment(state, self.convertible_to(scope, state.type, self.rng.randint(0, 2)))

        return Summary([state], update)

    def flag(self, _: Scope) -> Summary:
        state = variable(self.draft.name("s"), BOOL)

        def update(scope: Scope) -> Code:
            spelling = self.rng.choice(["$0 or $1", "$0 and $1", "$1 or $0", "$1 and $0"])
            return assignment(state, alike(spelling).filled(state.code, self.of_type(scope, BOOL, 0)))

        return Summary([state], update)

    def summary(self, scope: Scope) -> Summary:
        kinds = [(3, self.total), (3, self.least_or_greatest), (4, self.best_row), (3, self.latest), (1, self.flag)]
        return self.draft.weighted(kinds)(scope)

    def surrounded(self, updates: list[Ending], running: list[Place], depth: int, scope: Scope) -> Code:
        """Puts updates among other statements, and inside branches and loops."""
        if len(updates) > 1:
            cut = self.rng.randrange(1, len(updates))
            return lines(*(self.surrounded(half, running, depth, scope) for half in (updates[:cut], updates[cut:])))
        inner = partial(self.surrounded, updates, running, depth - 1)
        if self.draft.chance(STRAY):
            scope = scope.plus(*running) if self.draft.chance(0.5) else scope.plus(*running).read_only()
        shape = self.draft.weighted([(5, "bare"), (2, "if"), (1, "else"), (1.5, "for"), (1.5, "after others")])
        if depth == 0 or shape == "bare":
            return updates[0](scope)
        if shape == "for":
            header, inside = self.loop_header(scope, 1)
            return headed(header, inner(replace(inside, loop_exits=("break", "continue"))))
        if shape == "after others":
            return self.block(scope, self.rng.randint(1, 3), 0, inner)
        if shape == "else":
            return when(self.condition(scope), inner(scope), inner(scope) if self.draft.chance(0.5) else None)
        return when(alike("not $0").filled(self.condition(scope)), inner(scope))

    def fold_loop(self, scope: Scope, known_per_row: Scope, summaries: list[Summary]) -> Code:
        row = constant(self.draft.name("row"), scope.rows or UNIT)
        exits = ("break",) if self.draft.chance(STRAY) else ("continue",)
        inside = replace(known_per_row.plus(row), favourite=row.root, loop_exits=exits)
        updates = [summary.update for summary in summaries]
        updates += self.rng.sample(updates, self.draft.chance(0.15))
        self.rng.shuffle(updates)
        running = [place for summary in summaries for place in summary.variables]
        opening = self.rng.choice([self.leave, self.trap])(inside) if self.draft.chance(0.35) else NOTHING
        loop = loop_over_rows(scope, row, lines(opening, self.surrounded(updates, running, 2, inside)))
        return when(self.condition(scope.read_only()), loop) if self.draft.chance(0.1) else loop

    def library_summary(self, scope: Scope, rows: Type) -> tuple[Code, Place]:
        """Such as `sum([… for row in rows])`."""
        operation = self.instance(scope, self.rng.choice(SUMMARIES), {}, None)
        items = self.comprehension(scope, list_of(operation.parameters[0].parts[0]), 2, rows)
        if self.draft.chance(0.5) and len(operation.parameters) == 1:
            items = Code(items.mr[1:-1], items.py)
        others = [self.of_type(scope, parameter, 1) for parameter in operation.parameters[1:]]
        place = constant(self.draft.name("s"), operation.result)
        return declaration(place, operation.code.filled(items, *others)), place

    def fold_body(self, outside: Scope, ends: list[Place]) -> tuple[Code, list[Place], Scope]:
        """Gives the variables that hold its results too, and the scope after it.

        `ends` are what a reducer knows of its rows without a loop, and a fold only after it.
        """
        assert outside.rows
        rows, per_row = outside.rows, replace(outside, rows=None)
        statements, results = [], []
        summaries: list[Summary] = []
        if self.draft.chance(0.3):
            known = constant(self.draft.name("v"), self.some_type(per_row))
            source = per_row.plus(*ends) if self.draft.chance(4 * STRAY) else per_row
            statements.append(declaration(known, self.term(source, known.type)))
            per_row = per_row.plus(known)
        scope = per_row.plus(*ends)
        if self.draft.chance(0.08):
            statements.append(when(self.seldom(scope), alike("return")))
        for _ in range(self.rng.choice([1, 1, 1, 2])):
            new = [self.summary(scope) for _ in range(self.rng.randint(1, 3))]
            for place in (place for summary in new for place in summary.variables):
                starts_null = place.type.optional and self.draft.chance(0.6)
                start = NULL if starts_null else self.convertible_to(scope.read_only(), place.type, 0)
                statements.append(declaration(place, start))
                scope = scope.plus(place)
                results.append(place)
            summaries = new + self.rng.sample(summaries, bool(summaries) and self.draft.chance(0.4))
            statements.append(self.fold_loop(replace(scope, rows=rows), per_row, summaries))
            if self.draft.chance(0.2):
                statements.append(self.statement(scope, 0))
        for _ in range(self.rng.choice([0, 0, 1, 2])):
            statement, place = self.library_summary(per_row, rows)
            statements.append(statement)
            results.append(place)
            scope = scope.plus(place)
        return lines(*statements), results, scope
