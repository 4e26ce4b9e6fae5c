"""Draws whole programs: pipelines, the blocks in them, resources and top-level code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from random_values import Type

from .combiners import combining_body, ways_to_combine
from .data import as_csv, as_json_lines
from .draft import Draft
from .folds import Folds
from .model import (
    INT,
    STRING,
    UNIT,
    Code,
    Place,
    Scope,
    alike,
    constant,
    headed,
    is_key,
    is_ordered,
    lines,
    made_of,
    optional,
    present,
)
from .operations import BOUNDS, EXCHANGE, list_of
from .statements import TOP_DEPTH, declaration, emission

# Rows of more than 24 columns are handed on in memory.
WIDE = 26
# No fold is derived from a reducer that has this, and it changes nothing.
NO_FOLD = Code("for _ in rows { break }", "")
TWIN = "_twin"


@dataclass(frozen=True)
class Table:
    name: str
    row: Type
    may_reject: bool = False
    # A reducer that may be a fold. Its twin, which must not be one, gives the table's twin.
    twinned_reducer: str = ""

    def columns(self, fits: Callable[[Type], bool]) -> list[int]:
        return [number for number, of in enumerate(self.row.parts) if fits(of)]


def record(*columns: Type) -> Type:
    return made_of("record", *columns)


def listed(columns: Sequence[int]) -> Code:
    return Code("[" + ", ".join(f"f{column}" for column in columns) + "]", str(list(columns)))


def block(kind: str, name: str, emitted: Type | None, body: Code) -> Code:
    parameters = "row" if kind == "mapper" else "key, rows"
    header = Code(f"{kind} {name}({parameters})", f"def {name}(emit, {parameters})")
    return lines(Code(f"@output{emitted}" if emitted else "", ""), headed(header, body))


class Program(Folds):
    def __init__(self, draft: Draft, pipeline_count: int) -> None:
        super().__init__(draft)
        self.inputs: dict[str, str] = {}
        self.outputs: dict[str, str] = {}
        self.tables: list[Table] = []
        self.twinned_reducers: list[str] = []
        draft.pieces += [Code("param trap: int = 0", ""), EXCHANGE]
        for _ in range(pipeline_count):
            self.pipeline()

    def pipeline(self) -> None:
        draft = self.draft
        table = self.rng.choice(self.tables) if self.tables and draft.chance(0.2) else self.source()
        steps = [
            *[(5, self.map), (7, self.fold), (2, self.reduce), (2, self.combine), (1, self.aggregate)],
            *[(1, self.filter), (1, self.derive), (1, self.explode), (1, self.union), (1, self.keep)],
            *[(1.5, self.sort), (1, self.distinct), (2, self.join)],
        ]
        for _ in range(self.rng.randint(1, 3)):
            step = self.map if table.may_reject else draft.weighted(steps)
            table = draft.add(partial(step, table)) or replace(table, may_reject=False)
            if table.twinned_reducer:
                self.twinned_reducers.append(table.twinned_reducer)
                self.write(table, TWIN)
                # Writing it too makes it a kept table, which later steps are then not fused with.
                if draft.chance(0.7):
                    self.write(table)
                table = replace(table, twinned_reducer="")
        self.tables.append(table)
        # It runs before the pipeline does, whose steps must have kept the values that its variables had.
        if draft.chance(0.5):
            draft.top_level = draft.add(self.top_level_code) or draft.top_level
        self.write(table)
        if draft.chance(0.4):
            draft.top_level = draft.add(partial(self.resource, table)) or draft.top_level

    def write(self, table: Table, suffix: str = "") -> None:
        path = f"out/{table.name}{suffix}.jsonl"
        if path not in self.outputs:
            self.draft.pieces.append(Code(f'{table.name}{suffix} |> write("{path}")\n', ""))
            self.outputs[path] = as_json_lines(self.draft.python[table.name], table.row)

    def source(self) -> Table:
        draft, name = self.draft, self.draft.name("t")
        count = WIDE if draft.chance(0.1) else self.rng.randint(1, 4)
        row = record(STRING, INT, *(self.rng.choice([*draft.types, draft.new_type(0)]) for _ in range(count)))
        rows = draft.python[name] = [draft.values.value(row) for _ in range(self.rng.choice([20, 60, 150]))]
        ending, spell = draft.weighted([(3, ("csv", as_csv)), (1, ("jsonl", as_json_lines))])
        self.inputs[f"{name}.{ending}"] = spell(rows, row)
        may_reject = draft.chance(0.3)
        options = f', on_error="skip", rejects="out/{name}-rejects.csv"' * may_reject
        draft.pieces.append(Code(f'let {name} = read("{name}.{ending}", columns={row}{options})', ""))
        return Table(name, row, may_reject)

    def step(self, source: Table, row: Type, code: Code, *blocks: Code) -> tuple[Code, Table]:
        """In the Python, `$0` is the source."""
        table = Table(self.draft.name("t"), row)
        binding = Code(f"let {table.name} = $0 |> {code.mr}", f"{table.name} = worthwhile({code.py})")
        return lines(*blocks, binding.filled(alike(source.name))), table

    def row_scope(self, table: Table) -> Scope:
        return replace(self.draft.top_level.read_only().plus(constant("row", table.row)), favourite="row")

    def emitting_body(self, scope: Scope) -> tuple[Code, Type]:
        count = WIDE if self.draft.chance(0.04) else self.rng.randint(1, 3)
        emitted = record(STRING, *(self.some_type(scope) for _ in range(count)), INT)
        start, scope = self.with_journal(replace(scope, emitted=emitted, result=UNIT, may_report=True))
        return lines(start, self.block(scope, self.rng.randint(4, 8), TOP_DEPTH, self.emit)), emitted

    def map(self, table: Table) -> tuple[Code, Table]:
        name = self.draft.name("m")
        body, emitted = self.emitting_body(replace(self.row_scope(table), may_reject=table.may_reject))
        code = Code(f"map({name})", f"mapped($0, {name})")
        return self.step(table, emitted, code, block("mapper", name, emitted, body))

    def some_columns(self, table: Table, counts: Sequence[int]) -> list[int]:
        keys = table.columns(is_key)
        return self.rng.sample(keys, min(len(keys), self.rng.choice(counts)))

    def group_scope(self, table: Table, group: list[int]) -> tuple[Scope, list[Place], list[Place]]:
        """Also gives the key's fields, and what else a reducer knows without a loop."""
        key = [Place(table.row.parts[c], Code(f"key.f{c}", f"key[{n}]"), "key") for n, c in enumerate(group)]
        ends = [
            Place(table.row, Code("rows.first()", "rows[0]"), "rows"),
            Place(table.row, Code("rows.last()", "rows[-1]"), "rows"),
            Place(INT, alike("len(rows)"), "rows"),
        ]
        return replace(self.draft.top_level.read_only().plus(*key), rows=table.row), key, ends

    def reduction(self, table: Table, name: str, group: list[int], sort_chance: float) -> Code:
        code = Code(f"reduce({name}, group=$1", f"reduced($0, {name}, $1)")
        sort = [column for column in self.some_columns(table, [1, 2]) if column not in group]
        if sort and self.draft.chance(sort_chance):
            ascending = self.draft.chance(0.5)
            python = f"reduced(sorted_by($0, $2, {ascending}), {name}, $1)"
            code = Code(f"{code.mr}, sort=$2, ascending={str(ascending).lower()}", python)
        return Code(code.mr + ")", code.py).filled(alike("$0"), listed(group), listed(sort))

    def reduce(self, table: Table) -> tuple[Code, Table]:
        name, group = self.draft.name("r"), self.some_columns(table, [1, 1, 2])
        scope, _, ends = self.group_scope(table, group)
        middle = Place(table.row, alike("rows[len(rows) // 2]"), "rows")
        body, emitted = self.emitting_body(scope.plus(self.rng.choice([*ends, middle])))
        return self.step(table, emitted, self.reduction(table, name, group, 0.5), block("reducer", name, emitted, body))

    def fold(self, table: Table) -> tuple[Code, Table]:
        name, group = self.draft.name("r"), self.some_columns(table, [1, 1, 1, 1, 1, 2, 3])
        scope, key, ends = self.group_scope(table, group)
        body, results, scope = self.fold_body(scope, ends)
        extra = self.some_type(scope)
        emitted = record(*(place.type for place in key + results), extra)
        fields = [place.code for place in key + results] + [self.of_type(scope.read_only(), extra, 1)]
        body = lines(body, emission(fields))
        reduction = self.reduction(table, name, group, 0.08)
        code, result = self.step(table, emitted, reduction, block("reducer", name, emitted, body))
        twin_block = block("reducer", name + TWIN, emitted, lines(NO_FOLD, body)).mr
        twin_step = f"let {result.name}{TWIN} = {table.name} |> {reduction.mr.replace(name, name + TWIN)}"
        return lines(code, Code(f"{twin_block}\n{twin_step}", "")), replace(result, twinned_reducer=name)

    def combine(self, table: Table) -> tuple[Code, Table]:
        draft, group = self.draft, sorted(self.some_columns(table, [1, 1, 2]))
        is_proved, name = draft.chance(0.6), draft.name("r")
        ways = [
            "key" if column in group else self.rng.choice(ways_to_combine(of, is_proved))
            for column, of in enumerate(table.row.parts)
        ]
        body = combining_body(draft, table.row, ways)
        mark = Code("" if is_proved else "@associative", "")
        blocks = [mark, block("reducer", name, None, body)]
        combiner = name if draft.chance(0.4) else draft.name("c")
        if combiner != name:
            # The proof matches a comparison only with a comparison, so only a tried combiner is spelt anew.
            own_body = body if is_proved else combining_body(draft, table.row, ways)
            blocks = [blocks[1], mark, block("combiner", combiner, None, own_body)]
        code = Code(f"reduce({name}, group=$1, combiner={combiner})", f"reduced($0, {name}, $1)")
        return self.step(table, table.row, code.filled(alike("$0"), listed(group)), *blocks)

    def aggregate(self, table: Table) -> tuple[Code, Table]:
        group = self.some_columns(table, [1])[:1] or [0]
        columns = table.columns(lambda of: not of.optional)
        results: list[tuple[Type, Code]] = [(INT, Code("count()", "len(rows)"))]
        for column in self.rng.sample(columns, min(len(columns), 3)):
            of, values = table.row.parts[column], f"[row[{column}] for row in rows]"
            ways = [(of, "first($0)", "$0[0]"), (of, "last($0)", "$0[-1]"), (list_of(of), "to_list($0)", "$0")]
            if is_ordered(of):
                ways += [(of, "max($0)", "extreme(max, $0)"), (INT, "nunique($0)", "len(set(map(rank, $0)))")]
            for score in self.rng.sample(scores := table.columns(is_ordered), min(len(scores), 1)):
                ways += [(of, f"min_by($0, f{score})", f"extreme_by(min, rows, lambda row: row[{score}])[{column}]")]
            result, mr, py = self.rng.choice(ways)
            results.append((result, Code(mr, py).filled(Code(f"f{column}", values))))
        named = ", ".join(f"a{number}={code.mr}" for number, (_, code) in enumerate(results))
        renamed = ", ".join(f"f{number + 1}=a{number}" for number in range(len(results)))
        python = (
            f"reduced($0, lambda emit, key, rows: emit((*key, {', '.join(code.py for _, code in results)})), {group})"
        )
        code = Code(f"aggregate(group=f{group[0]}, {named}) |> select(f0=f{group[0]}, {renamed})", python)
        return self.step(table, record(table.row.parts[group[0]], *(of for of, _ in results)), code)

    def filter(self, table: Table) -> tuple[Code, Table]:
        code = Code("filter($1)", "[row for row in $0 if $1]")
        return self.step(table, table.row, code.filled(alike("$0"), self.condition(self.row_scope(table), 2)))

    def derive(self, table: Table) -> tuple[Code, Table]:
        scope = self.row_scope(table)
        added = self.some_type(scope)
        code = Code(f"derive(f{len(table.row.parts)}=$1)", "[(*row, $1) for row in $0]")
        return self.step(
            table, record(*table.row.parts, added), code.filled(alike("$0"), self.of_type(scope, added, 3))
        )

    def explode(self, table: Table) -> tuple[Code, Table]:
        scope, last = self.row_scope(table), f"f{len(table.row.parts)}"
        item = self.some_type(scope)
        code = Code(f"derive({last}=$1) |> explode({last})", "[(*row, item) for row in $0 for item in ($1)]")
        items = self.of_type(scope, list_of(item), 2)
        return self.step(table, record(*table.row.parts, item), code.filled(alike("$0"), items))

    def union(self, table: Table) -> tuple[Code, Table]:
        scope, column = self.row_scope(table), self.rng.randrange(len(table.row.parts))
        python = f"$0 + [(*row[:{column}], $1, *row[{column + 1}:]) for row in $0]"
        code = Code(f"union($0 |> derive(f{column}=$1))", python)
        return self.step(table, table.row, code.filled(alike("$0"), self.of_type(scope, table.row.parts[column], 2)))

    def keep(self, table: Table) -> tuple[Code, Table]:
        kept = Table(self.draft.name("t"), table.row)
        return Code(f"var {kept.name} = {table.name}", f"{kept.name} = {table.name}"), kept

    def sort(self, table: Table) -> tuple[Code, Table]:
        by, ascending = listed(self.some_columns(table, [1, 2])), self.draft.chance(0.5)
        code = Code(f"sort({by.mr}, ascending={str(ascending).lower()})", f"sorted_by($0, {by.py}, {ascending})")
        if self.draft.chance(0.5):
            count = self.rng.randint(5, 30)
            code = Code(f"{code.mr} |> limit({count})", f"{code.py}[:{count}]")
        return self.step(table, table.row, code)

    def distinct(self, table: Table) -> tuple[Code, Table]:
        by = listed(self.some_columns(table, [1, 2]))
        return self.step(table, table.row, Code(f"distinct({by.mr})", f"[rows[0] for rows in groups_of($0, {by.py})]"))

    def join(self, table: Table) -> tuple[Code, Table]:
        on = self.some_columns(table, [1])[0]
        key = present(table.row.parts[on])
        sides = [(other, column) for other in [*self.tables, table] for column in other.columns(lambda of: of == key)]
        other, other_on = self.rng.choice(sides or [(table, on)])
        how, width = self.rng.choice(["inner", "inner", "left", "left", "semi", "anti"]), len(table.row.parts)
        taken = self.rng.choices(range(len(other.row.parts)), k=0 if how in ("semi", "anti") else 2)
        names = "".join(f", g{number}=f{column}" for number, column in enumerate(taken))
        renamed = ", ".join(f"f{width + number}=g{number}" for number in range(len(taken)))
        right = f"{other.name} |> select(g=f{other_on}{names}) |> rename(f{on}=g)"
        code = Code(
            f'join({right}, on=f{on}, how="{how}")' + f" |> rename({renamed})" * bool(taken),
            f'join($0, [picked(row, {[other_on, *taken]}) for row in {other.name}], {on}, {len(taken) + 1}, "{how}")',
        )
        added = (optional(other.row.parts[column]) if how == "left" else other.row.parts[column] for column in taken)
        return self.step(table, record(*table.row.parts, *added), code)

    def resource(self, table: Table) -> tuple[Code, Scope]:
        row, value = constant("row", table.row), self.rng.choice(table.columns(lambda of: not of.optional) or [None])
        ways = [(list_of(table.row), Code("collect()", "$0"))]
        if value is not None:
            item = row.field(value)
            ways.append((list_of(item.type), Code(f"to_list(f{value})", f"[{item.code.py} for row in $0]")))
            for column in table.columns(BOUNDS["key"])[:2]:
                key = row.field(column)
                entries = Code(f"to_dict(f{column}, f{value})", f"{{{key.code.py}: {item.code.py} for row in $0}}")
                ways.append((made_of("dict", key.type, item.type), entries))
                ways.append(
                    (made_of("set", key.type), Code(f"to_set(f{column})", f"as_set({key.code.py} for row in $0)"))
                )
        of, code = self.rng.choice(ways)
        place = constant(self.draft.name("g"), of)
        computed = Code(f"$0 |> {code.mr}", code.py).filled(alike(table.name))
        return declaration(place, computed, is_annotated=False), self.draft.top_level.plus(place)

    def top_level_code(self) -> tuple[Code, Scope]:
        start, scope = self.with_journal(self.draft.top_level)
        statements, scope = self.sequence(scope, self.rng.randint(3, 7), TOP_DEPTH)
        assert scope.journal
        observations = (self.observation(scope, place) for place in scope.changeable() if place.code.mr == place.root)
        printing = Code("print($0)", "draft.printed.append($0)").filled(scope.journal.code)
        # Blocks should mostly work on their rows, and so only the last few variables stay in sight.
        roots = list(dict.fromkeys(place.root for place in scope.places))[-3:]
        kept = tuple(place for place in scope.places if place.root in roots)
        return lines(start, statements, *observations, printing), Scope(kept)
