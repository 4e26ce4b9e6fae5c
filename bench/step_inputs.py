"""Seeded inputs for the jobs in jobs/steps, which share a few data sets.

A table has an `id` that ascends, so that SQL has something to give Millrace's order of rows by.
"""

from pathlib import Path

import numpy as np
import polars as pl
from inputs import Maker, Rng, words, zipf

SQL_TYPES = {
    pl.Int8: "BIGINT",
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE",
    pl.Decimal: "DECIMAL(15, 2)",
    pl.Date: "DATE",
    pl.String: "VARCHAR",
}
NEW_YEAR = 1_704_067_200
YEAR = 366 * 86_400


def save(folder: Path, name: str, **columns: pl.Series | np.ndarray) -> None:
    """Writes NAME.csv, and NAME.sql with a view of it that spares DuckDB the guessing of its columns."""
    frame = pl.DataFrame(columns)
    frame.write_csv(folder / f"{name}.csv")
    types = ", ".join(f"{column}: '{SQL_TYPES[kind.base_type()]}'" for column, kind in frame.schema.items())
    source = f"read_csv('{name}.csv', header = true, auto_detect = false, escape = '\"', columns = {{{types}}})"
    (folder / f"{name}.sql").write_text(f"CREATE VIEW {name} AS FROM {source};\n")


def text(numbers: np.ndarray) -> pl.Series:
    return pl.Series(numbers).cast(pl.String)


def evenly(rng: Rng, choices: pl.Series, count: int) -> pl.Series:
    return choices.gather(rng.integers(0, len(choices), count))


def skewed(rng: Rng, choices: pl.Series, count: int) -> pl.Series:
    return choices.gather(zipf(rng, len(choices), count))


def prices(rng: Rng, count: int) -> np.ndarray:
    return rng.integers(50, 50_000, count) / 100


def instants(rng: Rng, count: int) -> np.ndarray:
    """Seconds since 1970, all different and in no order, spread over 2024."""
    return NEW_YEAR + rng.permutation(count) * max(1, YEAR // count)


def orders(rng: Rng, scale: float, folder: Path) -> None:
    """A long table for the jobs that do little with each row, and a small one to join it with."""
    count = int(8_000_000 * scale)
    products = words(rng, 2_000, 4, 12)
    save(
        folder,
        "orders",
        id=np.arange(count),
        customer=rng.integers(0, max(1, count // 8), count) * 7 + 1_000_000,
        store=evenly(rng, words(rng, 100, 5, 10), count),
        product=skewed(rng, products, count),
        units=rng.integers(1, 101, count),
        price=prices(rng, count),
        placed=instants(rng, count),
    )
    category = evenly(rng, words(rng, 40, 5, 10), len(products))
    save(folder, "products", product=products, category=category, grams=rng.integers(1, 5_000, len(products)))


def invoices(rng: Rng, scale: float, folder: Path) -> None:
    """Two tables of one size. Nine in ten rows of each have one partner in the other, by `reference`."""
    count = int(2_500_000 * scale)
    references = "R" + text(rng.permutation(count + count // 10) * 389 + 10**9)
    names = words(rng, 2_000, 4, 9)
    customers = evenly(rng, names, max(1, count // 5)) + " " + evenly(rng, names, max(1, count // 5))
    save(
        folder,
        "invoices",
        id=np.arange(count),
        reference=references[:count],
        customer=evenly(rng, customers, count),
        region=rng.integers(0, 200, count),
        amount=prices(rng, count),
        issued=instants(rng, count),
    )
    paid = references[-count:].gather(rng.permutation(count))
    save(folder, "payments", payment=np.arange(count), reference=paid, paid=prices(rng, count))


def readings(rng: Rng, scale: float, folder: Path) -> None:
    """One set of measurements, a fifth of them missing, as a wide table and as a shuffled long one."""
    count = int(1_600_000 * scale)
    wide = {"id": pl.Series(np.arange(count)), "heat": pl.Series(rng.integers(0, 10_000, count))}
    for name in ("rain", "wind", "dust", "noise", "light"):
        wide[name] = pl.Series(rng.integers(0, 10_000, count)).set(pl.Series(rng.random(count) < 0.24), None)
    save(folder, "wide", **wide)
    long = pl.DataFrame(wide).unpivot(index="id", variable_name="metric").drop_nulls()
    save(folder, "long", **long[rng.permutation(len(long))].to_dict())


def sparse(rng: Rng, scale: float, folder: Path) -> None:
    """Each row has 10 of 3,000 keys, in no order."""
    count = int(12_000 * scale)
    keys = rng.permuted(rng.integers(0, 300, (count, 10)) * 10 + np.arange(10), axis=1)
    pairs = "k" + text(keys.ravel()) + ":" + text(rng.integers(1, 10_000, count * 10) / 10)
    save(folder, "features", id=np.arange(count), kv=pairs.reshape((-1, 10)).arr.join(","))


def links(rng: Rng, scale: float, folder: Path) -> None:
    """A graph with a few popular pages. A ring through all pages gives each a link in and a link out."""
    pages = int(250_000 * scale)
    ring = rng.permutation(pages)
    source = np.concatenate([ring, rng.integers(0, pages, pages * 9)])
    target = np.concatenate([np.roll(ring, 1), ring[zipf(rng, pages, pages * 9)]])
    save(folder, "links", page=source, target=target)


def requests(rng: Rng, scale: float, folder: Path) -> None:
    """Tables of text for the library's functions, each of one column beside the `id`."""
    count = int(2_500_000 * scale)
    names = pl.concat([words(rng, 3_000, 3, 9), words(rng, 300, 3, 9, "éèüößñaeilnrst")])
    endings = pl.Series([".html", ".png", ".js", ".jpg", ".css", ".jpeg"])

    def name() -> pl.Series:
        return evenly(rng, names, count)

    def number(limit: int) -> pl.Series:
        return text(rng.integers(0, limit, count))

    ids = np.arange(count)
    path = "/" + skewed(rng, names, count) + "/" + name() + skewed(rng, endings, count)
    message = "GET " + path + "?user=" + number(10**6) + "&q=" + name() + " " + name() + " took " + number(900) + " ms"
    save(folder, "requests", id=ids, message=message)
    save(folder, "posts", id=ids, tags=name() + (" " + name() + " " + name()).set(pl.Series(ids % 4 == 0), ""))
    tags = '["' + name() + '","' + name() + '"]'
    user = '{"id":' + number(10**6) + ',"name":"' + name() + '"}'
    kind = evenly(rng, words(rng, 20, 4, 9), count)
    body = '{"kind":"' + kind + '","user":' + user + ',"tags":' + tags + ',"millis":' + number(900) + "}"
    save(folder, "events", id=ids, body=body)


def clicks(rng: Rng, scale: float, folder: Path) -> None:
    """Times as a web server's log spells them."""
    count = int(7_000_000 * scale)
    times = pl.select(pl.from_epoch(pl.Series(instants(rng, count)))).to_series()
    save(folder, "clicks", id=np.arange(count), logged=times.dt.strftime("%d/%b/%Y:%H:%M:%S"))


MAKERS: list[Maker] = [orders, invoices, readings, sparse, links, requests, clicks]
