"""What the table steps mean, for the Python rendering of a program. A table is a list of tuples."""

from collections.abc import Callable, Sequence
from typing import Any

from .meanings import Rejected, Unsuitable, rank, small

Row = tuple[Any, ...]
FEWEST_ROWS = 4
MOST_ROWS = 400


def worthwhile(table: list[Row]) -> list[Row]:
    if not FEWEST_ROWS <= len(table) <= MOST_ROWS:
        raise Unsuitable
    return [small(row) for row in table]


def picked(row: Row, columns: Sequence[int]) -> Row:
    return tuple(row[column] for column in columns)


def mapped(table: list[Row], mapper: Callable[..., None]) -> list[Row]:
    result: list[Row] = []
    for row in table:
        before = len(result)
        try:
            mapper(result.append, row)
        except Rejected:
            del result[before:]
    return result


def sorted_by(table: list[Row], columns: Sequence[int], ascending: bool) -> list[Row]:
    for column in reversed(columns):
        table = sorted(table, key=lambda row: rank(row[column]), reverse=not ascending)
        table.sort(key=lambda row: row[column] is None)
    return table


def as_key(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(as_key, value))
    return value + 0.0 if isinstance(value, float) else value


def groups_of(table: list[Row], columns: Sequence[int]) -> list[list[Row]]:
    """In the order of their first rows."""
    groups: dict[Any, list[Row]] = {}
    for row in table:
        groups.setdefault(rank(picked(row, columns)), []).append(row)
    return list(groups.values())


def reduced(table: list[Row], reducer: Callable[..., None], group: Sequence[int]) -> list[Row]:
    result: list[Row] = []
    for rows in groups_of(sorted_by(table, group, ascending=True), group):
        reducer(result.append, as_key(picked(rows[0], group)), rows)
    return result


def join(left: list[Row], right: list[Row], on: int, right_width: int, how: str) -> list[Row]:
    """The right side's key is its first column."""
    by_key = {rank(rows[0][0]): rows for rows in groups_of(right, [0]) if rows[0][0] is not None}
    result: list[Row] = []
    for row in left:
        matches = [other[1:] for other in by_key.get(rank(row[on]), [])]
        if how in ("semi", "anti"):
            matches = [()] if bool(matches) == (how == "semi") else []
        elif how == "left" and not matches:
            matches = [(None,) * (right_width - 1)]
        result += [row + match for match in matches]
    return result
