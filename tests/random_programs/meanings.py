"""What Millrace's values and operations mean, for the Python rendering of a program.

No value is ever changed: a `Cell` is given a new one. Nothing here can therefore share the faults of counted references
and copying on write. A record is a tuple, and a set is a dict whose values are None.
"""

import math
import operator
import re
import zlib
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from random_values import Type, as_json

LARGEST_NUMBER = 2**40
LONGEST_VALUE = 10_000
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Unsuitable(Exception):
    """The code would fail, take too long, or depend on rounding, and so other code must be drawn."""


class Rejected(Exception):
    pass


def reject() -> None:
    raise Rejected


def small(value: Any) -> Any:
    if len(repr(value)) > LONGEST_VALUE:
        raise Unsuitable
    return value


def exact(number: Any) -> Any:
    """Floats are multiples of a quarter, so below the bound a sum is the same however it is rounded."""
    if math.isfinite(number) and abs(number) > LARGEST_NUMBER:
        raise Unsuitable
    return number


class Cell:
    def __init__(self, value: Any) -> None:
        self.value = value

    @property
    def value(self) -> Any:
        return self.get()

    @value.setter
    def value(self, value: Any) -> None:
        self.set(value)

    def get(self) -> Any:
        return self.held

    def set(self, value: Any) -> None:
        self.held = small(value)


class Part(Cell):
    def __init__(self, whole: Cell, key: Any) -> None:
        self.whole = whole
        self.key = key

    def get(self) -> Any:
        return self.whole.value[self.key]

    def set(self, value: Any) -> None:
        old = self.whole.value
        new = dict(old) if isinstance(old, dict) else list(old)
        new[self.key] = value
        self.whole.value = type(old)(new)


class Defaulted(Part):
    """What `setdefault` gives. Like any `var` argument, it is evaluated after the other arguments."""

    def __init__(self, whole: Cell, key: Any, default: Callable[[], Any]) -> None:
        super().__init__(whole, key)
        self.default = default

    def get(self) -> Any:
        return change(self.whole, "setdefault", self.key, self.default())


def change(cell: Cell, method: str, *arguments: Any) -> Any:
    """Calls a method of Python's list or dict, on a copy."""
    copy = cell.value.copy()
    result = getattr(copy, method)(*arguments)
    cell.value = copy
    return result


def exchange(cell: Cell, value: Any) -> Any:
    old, cell.value = cell.value, value
    return old


def update(cell: Cell, function: Callable[..., Any], *arguments: Any) -> None:
    cell.value = function(cell.value, *arguments)


def unless_null(function: Callable[..., Any], *arguments: Any) -> Any:
    return None if any(argument is None for argument in arguments) else function(*arguments)


def add(left: Any, right: Any) -> Any:
    return small(left + right) if isinstance(left, str | list) else exact(left + right)


def subtract(left: Any, right: Any) -> Any:
    return {item: None for item in left if item not in right} if isinstance(left, dict) else exact(left - right)


def merge(left: dict[Any, Any], right: dict[Any, Any]) -> dict[Any, Any]:
    return left | right


def as_set(items: Iterable[Any]) -> dict[Any, None]:
    return dict.fromkeys(items)


def common(left: dict[Any, None], right: dict[Any, None]) -> dict[Any, None]:
    return as_set(item for item in left if item in right)


def rank(value: Any) -> Any:
    """Orders as a key does: NaN is one value above infinity, and null is above that."""
    if value is None:
        return (2, 0)
    if isinstance(value, dict):
        return (0, {key: rank(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return (0, tuple(map(rank, value)))
    return (1, 0) if value != value else (0, value)


def equal(left: Any, right: Any) -> bool:
    return bool(left == right if isinstance(left, float) else rank(left) == rank(right))


def holds(left: Any, relation: str, right: Any) -> bool:
    if left is None or right is None:
        return False
    compare = RELATIONS[relation]
    return bool(compare(left, right) if isinstance(left, float) else compare(rank(left), rank(right)))


def occurrences(items: Iterable[Any], wanted: Any) -> int:
    return sum(equal(item, wanted) for item in items)


def signed_rank(value: Any) -> Any:
    return rank(value), isinstance(value, float) and value == 0 and math.copysign(1, value) > 0


def extreme(pick: Callable[..., Any], items: Iterable[Any], default: Any = None) -> Any:
    return pick(items, key=signed_rank, default=default)


def extreme_by(pick: Callable[..., Any], items: Iterable[Any], key: Callable[[Any], Any], default: Any = None) -> Any:
    return pick(items, key=lambda item: rank(key(item)), default=default)


def in_order(items: Iterable[Any], key: Callable[[Any], Any] = lambda item: item, reverse: bool = False) -> list[Any]:
    return sorted(items, key=lambda item: rank(key(item)), reverse=reverse)


def extract(text: str, pattern: str) -> str | None:
    found = re.search(pattern, text)
    return found[1] if found else None


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def text_of(value: Any, of: Type) -> str:
    """As in an f-string."""
    return str(value) if isinstance(value, str | float | Decimal) else as_json(value, of)


def summed_from(*starts: Any) -> None:
    """Whether a loop over rows keeps the sign of a zero depends on whether the compiler sees a sum in it."""
    if any(start == 0 and math.copysign(1, start) < 0 for start in starts):
        raise Unsuitable
