"""Draws statements, blocks of them, and functions."""

from collections.abc import Callable
from dataclasses import replace

from .expressions import Choices, Expressions, product
from .model import (
    CONTAINERS,
    FLOAT,
    INT,
    STRING,
    UNIT,
    Code,
    Operation,
    Place,
    Scope,
    alike,
    constant,
    headed,
    joined,
    lines,
    made_of,
    present,
    variable,
    when,
)
from .operations import CHANGES, COMPOUND_OPERATORS

NOTHING = alike("")
# How deep the statements of a block or of the top level nest. A function's nest less.
TOP_DEPTH = 2
Ending = Callable[[Scope], Code]


def assignment(place: Place, value: Code) -> Code:
    return alike("$0 = $1").filled(place.code, value)


def compound_assignment(place: Place, operator: str, value: Code) -> Code:
    function = COMPOUND_OPERATORS[place.type.kind][operator]
    python = f"update($0, lambda old, new: unless_null({function}, old, new), $1)"
    return Code(f"$0 {operator}= $1", python).filled(place.target, value)


def declaration(place: Place, value: Code, is_annotated: bool = True) -> Code:
    annotation = f": {place.type}" if is_annotated else ""
    if place.cell:
        return Code(f"var {place.root}{annotation} = $0", f"{place.root} = Cell($0)").filled(value)
    return Code(f"let {place.root}{annotation} = $0", f"{place.root} = small($0)").filled(value)


def loop_over_rows(scope: Scope, row: Place, body: Code) -> Code:
    starts = ", ".join(place.code.py for place in scope.changeable() if present(place.type) == FLOAT)
    header = Code("for $0 in rows", "for $0 in counted(rows)").filled(row.code)
    return lines(Code("", f"summed_from({starts})" if starts else ""), headed(header, body))


def emission(fields: list[Code]) -> Code:
    row = product("record", fields)
    return Code(f"emit {row.mr if len(fields) == 1 else joined(', ', fields).mr}", f"emit({row.py})")


class Statements(Expressions):
    def block(self, scope: Scope, count: int, depth: int, ending: Ending | None = None) -> Code:
        statements, inside = self.sequence(scope, count, depth)
        declared = inside.places[len(scope.places) :]
        # Changing a copy that is never read again is an error, so the ending changes none.
        for root in {place.root for place in declared}:
            inside = inside.read_only(root)
        observations = (self.observation(scope, place) for place in declared if place.code.mr == place.root)
        return lines(statements, *observations, ending(inside) if ending else NOTHING)

    def sequence(self, scope: Scope, count: int, depth: int) -> tuple[Code, Scope]:
        statements = []
        for _ in range(count):
            if depth == TOP_DEPTH and self.draft.chance(0.12):
                statement, scope = self.use_new_function(scope)
            elif scope.changeable() and self.draft.chance(0.25):
                statement, scope = self.rng.choice([self.copy_then_change, self.change_in_operand])(scope)
            elif self.draft.chance(0.15 if scope.changeable() else 0.9):
                statement, scope = self.declare(scope)
            else:
                statement = self.statement(scope, depth)
            statements.append(statement)
        return lines(*statements), scope

    def observation(self, scope: Scope, place: Place) -> Code:
        if scope.journal:
            text = Code("to_json($0)", f"as_json($0, {self.draft.python_name(place.type)})").filled(place.code)
            return compound_assignment(scope.journal, "+", place.code if place.type == STRING else text)
        return Code(f"let {self.draft.name('seen')} = {place.root}", "") if place.cell else NOTHING

    def declare(self, scope: Scope) -> tuple[Code, Scope]:
        place = (variable if self.draft.chance(0.75) else constant)(self.draft.name("v"), self.some_type(scope))
        is_annotated = self.draft.chance(0.4)
        value = (self.convertible_to if is_annotated else self.of_type)(scope, place.type, self.rng.randint(0, 2))
        if place.cell and self.draft.chance(0.6):
            value = self.fresh(scope, place.type)
        return declaration(place, value, is_annotated), scope.plus(place)

    def copy_then_change(self, scope: Scope) -> tuple[Code, Scope]:
        original = self.pick(scope, scope.changeable())
        copy = self.rng.choice([constant, constant, variable])(self.draft.name("v"), original.type)
        changed = self.rng.choice([original, copy]) if copy.cell else original
        scope = scope.plus(copy)
        return lines(declaration(copy, original.code, is_annotated=False), self.change(scope, changed)), scope

    def change_in_operand(self, scope: Scope) -> tuple[Code, Scope]:
        value, of = self.read_then_changed(scope, self.pick(scope, scope.changeable()))
        result = constant(self.draft.name("v"), of)
        return declaration(result, value), scope.plus(result)

    def statement(self, scope: Scope, depth: int) -> Code:
        choices: Choices = [(0.01, lambda: self.branch(scope, 0))]
        if scope.changeable():
            choices.append((8, lambda: self.change(scope, self.pick(scope, scope.changeable()))))
            choices.append((0.5, lambda: self.swap(scope)))
            choices += self.calls(scope, [each for each in self.draft.functions if each.changes_first], UNIT, 2, 2)
        if depth > 0:
            choices.append((1, lambda: self.branch(scope, depth - 1)))
            choices.append((2, lambda: self.for_loop(scope, depth - 1)))
            choices.append((0.3, lambda: self.while_loop(scope, depth - 1)))
        if depth > 0 and scope.rows:
            choices.append((3, lambda: self.rows_loop(scope, depth - 1)))
        if scope.loop_exits or scope.result:
            choices.append((1.5 if scope.loop_exits else 0.5, lambda: self.leave(scope)))
        if scope.emitted:
            choices.append((1, lambda: self.emit(scope)))
        if scope.may_report:
            choices.append((0.3, lambda: self.report(scope)))
            choices.append((0.5, lambda: self.trap(scope)))
        return self.draft.weighted(choices)()

    def change(self, scope: Scope, place: Place) -> Code:
        scope = replace(scope, favourite=place.root)
        value_depth = self.rng.randint(0, 2)
        choices: Choices = [(2, lambda: assignment(place, self.convertible_to(scope, place.type, value_depth)))]
        if place.type.kind in COMPOUND_OPERATORS:
            choices.append((2, lambda: self.update(scope, place, value_depth)))
        if place.type.kind in CONTAINERS and not place.type.optional:
            choices.append((3, lambda: self.method_call(scope, place)))
            if place.type.kind != "set":
                choices.append((4, lambda: self.change_item(scope, place)))
        return self.draft.weighted(choices)()

    def update(self, scope: Scope, place: Place, depth: int) -> Code:
        operator = self.rng.choice(list(COMPOUND_OPERATORS[place.type.kind]))
        # Whether `s += f(s)` sees what `f` did to `s` depends on its type, as in Python.
        value = self.of_type(scope.read_only(place.root), present(place.type), depth)
        if place.type.optional or self.draft.chance(0.6):
            return compound_assignment(place, operator, value)
        function = COMPOUND_OPERATORS[place.type.kind][operator]
        return assignment(place, Code(f"$0 {operator} $1", f"{function}($0, $1)").filled(place.code, value))

    def method_call(self, scope: Scope, place: Place) -> Code:
        usable = self.usable(scope, CHANGES, UNIT, [place])
        operation, bindings, _ = self.rng.choice(usable)
        return self.call(scope, self.instance(scope, operation, bindings, place), self.rng.randint(1, 3), place)

    def change_item(self, scope: Scope, container: Place) -> Code:
        if container.type.kind == "dict" and self.draft.chance(0.5):
            return self.change_entry(scope, container)
        (naming, item), (other_naming, other) = (self.existing_item(scope, container) for _ in range(2))
        if container.type.kind == "dict" and self.draft.chance(0.5):
            body = lines(naming, self.change_entry(scope.plus(item), container))
        else:
            body = lines(naming, other_naming, self.using_item(scope.plus(other, item), item))
        return when(alike("len($0) > 0").filled(container.code), body)

    def existing_item(self, scope: Scope, container: Place) -> tuple[Code, Place]:
        """With the statement that names its index or key."""
        index = alike(self.rng.choice(["0", "-1", "$1 % len($0)"]))
        is_dict = container.type.kind == "dict"
        key = constant(self.draft.name("k"), container.type.parts[0] if is_dict else INT)
        value = Code("$0.keys()[$1]", "list($0)[$1]").filled(alike("$0"), index) if is_dict else index
        naming = declaration(key, value.filled(container.code, self.of_type(scope.read_only(), INT, 1)))
        return naming, container.item(key.root)

    def change_entry(self, scope: Scope, entries: Place) -> Code:
        """Of a key that may be new."""
        key = constant(self.draft.name("k"), entries.type.parts[0])
        naming, item = declaration(key, self.of_type(scope.read_only(), key.type, 1)), entries.item(key.root)
        if item.type.kind in CONTAINERS and not item.type.optional and self.draft.chance(0.4):
            default = self.convertible_to(scope.read_only(), item.type, 0)
            code = Code("$0.setdefault($1, $2)", "Defaulted($0, $1, lambda: $2)").filled(
                entries.target, key.code, default
            )
            return lines(naming, self.method_call(scope, Place(item.type, code, entries.root, code.py)))
        storing = assignment(item, self.convertible_to(scope, item.type, self.rng.choice([0, 0, 1, 2])))
        if self.draft.chance(0.5):
            return lines(naming, storing)
        is_there = alike("$0 in $1").filled(key.code, entries.code)
        return lines(naming, when(is_there, self.using_item(scope.plus(item), item), storing))

    def using_item(self, scope: Scope, item: Place) -> Code:
        change = self.change(scope, self.rng.choice(list(item.with_fields())))
        return lines(self.block(scope, self.rng.randint(0, 1), 0), change)

    def swap(self, scope: Scope) -> Code:
        one = self.pick(scope, scope.changeable())
        other = self.pick(scope, [place for place in scope.changeable() if place.type == one.type])
        return alike("($0, $1) = ($1, $2)").filled(one.code, other.code, self.of_type(scope, one.type, 1))

    def branch(self, scope: Scope, depth: int) -> Code:
        condition, taken = self.condition(scope, 2), self.block(scope, self.rng.randint(1, 3), depth)
        return when(condition, taken, self.block(scope, 1, depth) if self.draft.chance(0.4) else None)

    def loop_body(self, scope: Scope, depth: int) -> Code:
        return self.block(replace(scope, loop_exits=("break", "continue")), self.rng.randint(1, 4), depth)

    def for_loop(self, scope: Scope, depth: int) -> Code:
        header, inside = self.loop_header(scope, 2)
        walked = [place for place in inside.changeable() if place.root == inside.favourite]
        change = self.change(inside, self.rng.choice(walked)) if walked else NOTHING
        items = [self.observation(inside, item) for item in inside.places[len(scope.places) :][:1]]
        return headed(header, lines(change, *items, self.loop_body(inside, depth)))

    def rows_loop(self, scope: Scope, depth: int) -> Code:
        row = constant(self.draft.name("row"), scope.rows or UNIT)
        return loop_over_rows(scope, row, self.loop_body(scope.plus(row), depth))

    def while_loop(self, scope: Scope, depth: int) -> Code:
        rounds = variable(self.draft.name("i"), INT)
        header = alike("while $0 < 3 and ($0 == 0 or $1)").filled(rounds.code, self.condition(scope, 2))
        body = self.loop_body(scope.plus(replace(rounds, cell="")), depth)
        counting = compound_assignment(rounds, "+", alike("1"))
        return lines(declaration(rounds, alike("0")), headed(header, lines(counting, body)))

    def leave(self, scope: Scope) -> Code:
        def ending(inside: Scope) -> Code:
            if scope.loop_exits and (scope.result is None or self.draft.chance(0.7)):
                return alike(self.rng.choice(scope.loop_exits))
            return lines(self.emit(inside) if scope.emitted else NOTHING, self.returning(inside))

        condition = self.seldom(scope) if self.draft.chance(0.4) else self.condition(scope)
        return when(condition, self.block(scope, self.rng.randint(0, 1), 0, ending))

    def returning(self, scope: Scope) -> Code:
        if scope.result is None or scope.result == UNIT:
            return alike("return")
        value = self.convertible_to(scope, scope.result, self.rng.randint(0, 2))
        return alike("return $0").filled(joined(" + ", [scope.journal.code if scope.journal else NOTHING, value]))

    def emit(self, scope: Scope) -> Code:
        """The last column is the journal's checksum."""
        assert scope.emitted and scope.journal
        fields = [self.convertible_to(scope, of, self.rng.choice([0, 0, 1, 2])) for of in scope.emitted.parts[:-1]]
        return emission([*fields, Code("crc32($0)", "checksum($0)").filled(scope.journal.code)])

    def report(self, scope: Scope) -> Code:
        """Writes to standard error, which only the other ways of running can confirm."""
        text = self.of_type(scope.without_effects(), STRING, 1)
        return Code(self.rng.choice(["print($0)", 'counter("size", len($0))']), "$0").filled(text)

    def trap(self, scope: Scope) -> Code:
        """Fails only if a parameter says so, so that one compilation serves to compare both outputs and errors."""
        text = self.of_type(scope.without_effects(), STRING, 1)
        number = alike(self.draft.name(""))
        python = "if $1: draft.failures[$0].add('trap ' + str(checksum($2)))"
        code = Code('if trap == $0 and $1 { fail("trap " + string(crc32($2))) }', python)
        return code.filled(number, self.condition(scope.without_effects()), text)

    def with_journal(self, scope: Scope) -> tuple[Code, Scope]:
        journal = variable(self.draft.name("journal"), STRING)
        return declaration(journal, alike('""'), is_annotated=False), replace(scope, journal=journal)

    def function(self, may_reject: bool) -> None:
        """Adds one to the draft."""
        draft, name = self.draft, self.draft.name("fn")
        constants = [place for place in draft.top_level.places if not place.cell]
        outside = Scope(tuple(constants), may_reject=may_reject)
        changes_first = draft.chance(0.6)
        result = draft.weighted([(changes_first * 3, UNIT), (2, STRING), (3, self.some_type(outside))])
        types = [self.some_type(outside) for _ in range(self.rng.randint(1, 2))]
        types += [types[0]] * draft.chance(0.5)
        parameters = [constant(draft.name("p"), of) for of in types]
        if changes_first:
            parameters[0] = variable(parameters[0].root, types[0])
        scope = replace(outside.plus(*parameters), result=result)
        kind = draft.weighted([(3, "plain"), (1, "untyped"), (2, "with a lambda"), (1, "recursive")])
        spellings = [Code(p.root + ("" if kind == "untyped" else f": {p.type}"), p.root) for p in parameters]
        holes = ", ".join(f"${number}" for number in range(len(types)))
        # The place is found even if the function never uses it.
        opening = [Code("", parameters[0].code.py if changes_first else "")]
        if kind == "with a lambda":
            callback = Operation(self.some_type(scope), (self.some_type(scope),), alike("given($0)"))
            scope = replace(scope, callables=(callback,))
            spellings.append(alike("given"))
            holes += f", ${len(types)}"
            types.append(made_of("lambda", *callback.parameters, callback.result))
        operation = Operation(result, tuple(types), alike(f"{name}({holes})"), changes_first, may_reject)
        if kind == "recursive":
            spellings.append(Code("levels: int", "levels"))
            opening.append(when(alike("levels == 0"), self.returning(scope)))
            scope = replace(scope, callables=(replace(operation, code=alike(f"{name}({holes}, levels - 1)")),))
            operation = replace(operation, code=alike(f"{name}({holes}, 2)"))
        if result == STRING:
            start, scope = self.with_journal(scope)
            opening.append(start)
        body = self.block(scope, self.rng.randint(2, 4), 1, self.function_ending)
        keyword, arrow = "var " * changes_first, "" if result == UNIT else f" -> {result}"
        header = Code(f"fn {name}({keyword}$0){arrow}", f"def {name}($0)").filled(joined(", ", spellings))
        draft.pieces.append(headed(header, lines(*opening, body)))
        draft.functions.append(operation)

    def function_ending(self, scope: Scope) -> Code:
        """Makes sure that a lambda is called, and that a recursive function recurses."""
        uses = []
        for operation in scope.callables:
            target = scope.changeable()[0] if operation.changes_first else None
            use = self.call(scope, operation, 1, target)
            if operation.result != UNIT:
                place = constant(self.draft.name("v"), operation.result)
                use, scope = lines(declaration(place, use), self.observation(scope, place)), scope.plus(place)
            uses.append(use)
        return lines(*uses, self.returning(scope))

    def use_new_function(self, scope: Scope) -> tuple[Code, Scope]:
        self.function(may_reject=scope.may_reject and self.draft.chance(0.5))
        operation = self.draft.functions[-1]
        statements, target = [], None
        if operation.changes_first:
            target = variable(self.draft.name("v"), operation.parameters[0])
            statements.append(declaration(target, self.fresh(scope, target.type)))
            scope = scope.plus(target)
        use = self.call(scope, operation, 1, target)
        if operation.result != UNIT:
            place = constant(self.draft.name("v"), operation.result)
            use, scope = declaration(place, use, is_annotated=False), scope.plus(place)
        return lines(*statements, use), scope
