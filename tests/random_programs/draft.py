"""A program as it is drawn. Each piece is run as Python at once, and is kept only if that goes well."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from random_values import Type, as_json

from . import meanings, table_meanings
from .data import Values
from .model import BOOL, DECIMAL, FLOAT, INT, STRING, Code, Operation, Scope, made_of, optional
from .operations import PAIR

TRIES = 40
MOST_ROUNDS = 10_000


class Draft:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.values = Values(rng, is_portable=True)
        # With few types in a program, a variable of the type that is wanted is often at hand.
        self.types = [STRING, STRING, STRING, INT, made_of("list", STRING), *(self.new_type(2) for _ in range(6))]
        self.top_level = Scope()
        self.pieces: list[Code] = []
        self.functions: list[Operation] = []
        self.name_count = 0
        self.rounds = 0
        self.printed: list[str] = []
        # For each value of the parameter `trap`, the messages that the job could then fail with.
        self.failures: dict[int, set[str]] = defaultdict(set)
        self.python: dict[str, Any] = vars(meanings) | vars(table_meanings)
        self.python |= {"re": re, "Decimal": Decimal, "as_json": as_json, "draft": self, "counted": self.counted}
        self.type_names: dict[Type, str] = {}

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def weighted[T](self, options: Sequence[tuple[float, T]]) -> T:
        return self.rng.choices([option for _, option in options], [weight for weight, _ in options])[0]

    def name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def new_type(self, depth: int) -> Type:
        rng = self.rng
        kind = rng.choice(["scalar", "list", "list", "set", "dict", "dict", "tuple", "record"]) if depth else "scalar"
        if kind == "scalar":
            drawn = rng.choice([STRING, STRING, STRING, STRING, INT, INT, FLOAT, DECIMAL, BOOL])
        elif kind == "set":
            drawn = made_of(kind, rng.choice([STRING, STRING, INT, PAIR]))
        else:
            first = {"list": [], "dict": [rng.choice([STRING, STRING, INT])]}.get(kind, [self.new_type(depth - 1)])
            drawn = made_of(kind, *first, self.new_type(depth - 1))
        return optional(drawn) if self.chance(0.15) else drawn

    def python_name(self, of: Type) -> str:
        name = self.type_names.setdefault(of, f"type{len(self.type_names)}")
        self.python[name] = of
        return name

    def counted[T](self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.rounds += 1
            if self.rounds > MOST_ROUNDS:
                raise meanings.Unsuitable
            yield item

    def add[T](self, draw: Callable[[], tuple[Code, T]]) -> T | None:
        """Adds the first suitable piece that `draw` gives, after the functions that it puts in `pieces` itself."""
        cells = [(cell, cell.value) for cell in self.python.values() if isinstance(cell, meanings.Cell)]
        sizes = [(items, len(items)) for items in (self.pieces, self.functions, self.printed)]
        first = len(self.pieces)
        for _ in range(TRIES):
            self.rounds = 0
            known_traps = set(self.failures)
            code, result = draw()
            self.pieces.append(code)
            try:
                exec("\n".join(piece.py for piece in self.pieces[first:]), self.python)
            except (meanings.Unsuitable, LookupError):
                for cell, value in cells:
                    cell.value = value
                for items, size in sizes:
                    del items[size:]
                for trap in set(self.failures) - known_traps:
                    del self.failures[trap]
            else:
                return result
        return None
