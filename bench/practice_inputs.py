"""Seeded inputs for the jobs in jobs/practice.

The tables of db-benchmark and TPC-H have the columns, sizes and distributions that those benchmarks publish.
"""

import gzip
from pathlib import Path

import numpy as np
import polars as pl
from inputs import Maker, Rng, words, zipf
from step_inputs import NEW_YEAR, evenly, prices, save, skewed, text

APACHE_TIME = "%d/%b/%Y:%H:%M:%S +0000"


def labels(numbers: np.ndarray, digits: int = 0) -> pl.Series:
    return "id" + text(numbers).str.zfill(digits)


def groups(rng: Rng, scale: float, folder: Path) -> None:
    """db-benchmark's G1, with K = 100."""
    count = int(5_000_000 * scale)

    def up_to(limit: int) -> np.ndarray:
        return rng.integers(1, limit + 1, count)

    save(
        folder,
        "x",
        id1=labels(up_to(100), 3),
        id2=labels(up_to(100), 3),
        id3=labels(up_to(count // 100), 10),
        id4=up_to(100),
        id5=up_to(100),
        id6=up_to(count // 100),
        v1=up_to(5),
        v2=up_to(15),
        v3=np.round(rng.random(count) * 100, 6),
    )


def joins(rng: Rng, scale: float, folder: Path) -> None:
    """db-benchmark's J1. Nine in ten keys of each side are on the other."""
    count = int(3_000_000 * scale)
    sizes = [10, max(10, count // 1000), count]
    keys = [rng.permutation(size + size // 10) + 1 for size in sizes]

    def table(name: str, value: str, rows: int, choices: list[np.ndarray]) -> None:
        drawn = [rng.permutation(np.resize(each, rows)) for each in choices]
        numbers = {f"id{1 + index}": each for index, each in enumerate(drawn)}
        names = {f"id{4 + index}": labels(each) for index, each in enumerate(drawn)}
        save(folder, name, **numbers, **names, **{value: np.round(rng.random(rows) * 100, 6)})

    table("x", "v1", count, [each[:size] for each, size in zip(keys, sizes, strict=True)])
    right = [each[-size:] for each, size in zip(keys, sizes, strict=True)]
    for index, name in enumerate(["small", "medium", "big"]):
        table(name, "v2", sizes[index], right[: index + 1])


def prose(rng: Rng, count: int, length: int, vocabulary: pl.Series) -> pl.Series:
    return skewed(rng, vocabulary, count * length).reshape((-1, length)).arr.join(" ")


def days(numbers: np.ndarray) -> pl.Series:
    return pl.Series(numbers, dtype=pl.Int32).cast(pl.Date)


def money(cents: np.ndarray) -> pl.Series:
    return pl.Series(cents / 100).cast(pl.Decimal(15, 2))


def tpch(rng: Rng, scale: float, folder: Path) -> None:
    """TPC-H's customer, orders and lineitem, at half of `scale`."""
    first_day, last_order, today = 8035, 10440, 9298
    customers, orders = int(75_000 * scale), int(750_000 * scale)
    remarks = prose(rng, 50_000, 4, words(rng, 300, 3, 9))
    segments = pl.Series(["AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"])
    save(
        folder,
        "customer",
        c_custkey=np.arange(customers) + 1,
        c_name="Customer#" + text(np.arange(customers) + 1).str.zfill(9),
        c_address=evenly(rng, remarks, customers),
        c_nationkey=rng.integers(0, 25, customers),
        c_phone=text(rng.integers(10**11, 10**12, customers)),
        c_acctbal=money(rng.integers(-99_999, 10**6, customers)),
        c_mktsegment=evenly(rng, segments, customers),
        c_comment=evenly(rng, remarks, customers) + ", " + evenly(rng, remarks, customers),
    )
    order_key = np.arange(orders) // 8 * 32 + np.arange(orders) % 8 + 1
    ordered = rng.integers(first_day, last_order + 1, orders)
    save(
        folder,
        "orders",
        o_orderkey=order_key,
        o_custkey=rng.integers(0, customers // 3, orders) * 3 + rng.integers(1, 3, orders),
        o_orderstatus=evenly(rng, pl.Series(["F", "O", "P"]), orders),
        o_totalprice=money(rng.integers(10**5, 5 * 10**7, orders)),
        o_orderdate=days(ordered),
        o_orderpriority=evenly(rng, pl.Series(["1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"]), orders),
        o_clerk="Clerk#" + text(rng.integers(1, 1001, orders)).str.zfill(9),
        o_shippriority=np.zeros(orders, dtype=np.int64),
        o_comment=evenly(rng, remarks, orders) + " " + evenly(rng, remarks, orders),
    )
    lines = rng.integers(1, 8, orders)
    order = np.repeat(np.arange(orders), lines)
    count = len(order)
    quantity = rng.integers(1, 51, count)
    shipped = ordered[order] + rng.integers(1, 122, count)
    received = shipped + rng.integers(1, 31, count)
    instructions = pl.Series(["DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"])
    save(
        folder,
        "lineitem",
        l_orderkey=order_key[order],
        l_partkey=rng.integers(1, int(100_000 * scale) + 1, count),
        l_suppkey=rng.integers(1, int(5_000 * scale) + 1, count),
        l_linenumber=np.arange(count) - (np.cumsum(lines) - lines)[order] + 1,
        l_quantity=quantity,
        l_extendedprice=money(quantity * rng.integers(90_000, 210_000, count)),
        l_discount=money(rng.integers(0, 11, count)),
        l_tax=money(rng.integers(0, 9, count)),
        l_returnflag=pl.Series(["R", "A", "N"]).gather(np.where(received <= today, rng.integers(0, 2, count), 2)),
        l_linestatus=pl.Series(["F", "O"]).gather((shipped > today).astype(np.int64)),
        l_shipdate=days(shipped),
        l_commitdate=days(ordered[order] + rng.integers(30, 91, count)),
        l_receiptdate=days(received),
        l_shipinstruct=evenly(rng, instructions, count),
        l_shipmode=evenly(rng, pl.Series(["REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"]), count),
        l_comment=evenly(rng, remarks, count),
    )


def meters(rng: Rng, scale: float, folder: Path) -> None:
    """Readings in the order of their meters and hours, with a third of the values missing."""
    count = int(8_000_000 * scale)
    kwh = pl.Series(rng.integers(0, 50_000, count) / 1000).set(pl.Series(rng.random(count) < 0.33), None)
    save(folder, "meters", meter=np.arange(count) // 8 + 70_000_000, hour=np.arange(count) % 8 * 3, kwh=kwh)


def trades(rng: Rng, scale: float, folder: Path) -> None:
    """Changes to accounts, in no order. One account has a tenth of them, and the rest fall off as 1/rank."""
    count = int(5_000_000 * scale)
    rank = np.where(rng.random(count) < 0.05, 0, zipf(rng, count // 5, count))
    save(
        folder,
        "trades",
        account="AC" + text(rank * 7_919 % 999_999_937).str.zfill(9),
        sequence=rng.permutation(count),
        side=evenly(rng, pl.Series(["buy", "sell"]), count),
        shares=rng.integers(1, 500, count),
        price=prices(rng, count),
    )


def latencies(rng: Rng, scale: float, folder: Path) -> None:
    """One short column."""
    save(folder, "latency", millis=rng.lognormal(4, 1, int(40_000_000 * scale)).astype(np.int64))


def survey(rng: Rng, scale: float, folder: Path) -> None:
    """80 answers in each row, four in ten of them blank."""
    count = int(1_000_000 * scale)
    answers = {
        f"q{number}": pl.Series(rng.integers(0, 101, count, dtype=np.int8)).set(
            pl.Series(rng.random(count) < 0.4), None
        )
        for number in range(80)
    }
    save(folder, "survey", country=skewed(rng, words(rng, 150, 4, 12), count), **answers)


def hits(rng: Rng, count: int) -> pl.DataFrame:
    """Requests to a shop, whose long addresses start alike."""
    names = words(rng, 3_000, 4, 12)
    pages = max(1, count // 4)
    address = "https://shop.example.com/catalogue/" + skewed(rng, names[:20], pages) + "/" + evenly(rng, names, pages)
    address += "/" + prose(rng, pages, 4, names).str.replace_all(" ", "-") + "?item=" + text(np.arange(pages))
    host = [text(rng.integers(1, 255, count)) for _ in range(3)]
    return pl.DataFrame(
        {
            "host": "10." + host[0] + "." + host[1] + "." + host[2],
            "time": np.sort(rng.integers(0, 7 * 86_400, count)) + NEW_YEAR,
            "method": skewed(rng, pl.Series(["GET", "POST", "HEAD"]), count),
            "url": evenly(rng, address, count),
            "status": np.array([200, 304, 404, 500])[zipf(rng, 4, count)],
            "bytes": rng.integers(0, 90_000, count),
        }
    )


def page_hits(rng: Rng, scale: float, folder: Path) -> None:
    save(folder, "hits", **hits(rng, int(2_000_000 * scale)).to_dict())


def server_log(rng: Rng, scale: float, folder: Path) -> None:
    """In Apache's combined format."""
    frame = hits(rng, int(1_200_000 * scale))
    agents = "Mozilla/5.0 (" + prose(rng, 200, 3, words(rng, 50, 4, 9)) + ") Gecko/20100101"
    line = pl.format(
        '{} - - [{}] "{} {} HTTP/1.1" {} {} "-" "{}"',
        "host",
        pl.from_epoch("time").dt.strftime(APACHE_TIME),
        "method",
        pl.col("url").str.strip_prefix("https://shop.example.com"),
        "status",
        "bytes",
        pl.lit(skewed(rng, agents, len(frame))),
    )
    frame.select(line).write_csv(folder / "access.log", include_header=False, quote_style="never")


def log_files(rng: Rng, scale: float, folder: Path) -> None:
    """Gzipped JSON Lines, 500 to a file."""
    (folder / "logs").mkdir(exist_ok=True)
    for number, part in enumerate(hits(rng, int(1_000_000 * scale)).iter_slices(500)):
        (folder / "logs" / f"{number:06}.jsonl.gz").write_bytes(gzip.compress(part.write_ndjson().encode(), 3, mtime=0))


def reviews(rng: Rng, scale: float, folder: Path) -> None:
    """Free text with capitals, commas, quotes and line breaks. One in five has an address, and one a phone number."""
    count = int(1_000_000 * scale)
    vocabulary = pl.concat([words(rng, 100, 1, 4), words(rng, 8_000, 4, 10), words(rng, 200, 4, 9, "éèüöñaeilnrst")])
    breaks = pl.Series([", ", ". ", "! ", ".\n", ' "', '" '])

    def sometimes(piece: pl.Series) -> pl.Series:
        return piece.set(pl.Series(rng.random(count) >= 0.2), "")

    email = " " + evenly(rng, vocabulary[:8_000], count) + "@" + evenly(rng, vocabulary[:500], count) + ".example"
    phone = " 555-" + text(rng.integers(100, 1000, count)) + "-" + text(rng.integers(1000, 10_000, count))
    body = skewed(rng, vocabulary, count).str.to_titlecase() + " " + prose(rng, count, 7, vocabulary)
    for extra in (email, phone):
        body += sometimes(extra) + skewed(rng, breaks, count) + prose(rng, count, 8, vocabulary)
    save(folder, "reviews", id=np.arange(count), stars=rng.integers(1, 6, count), body=body)


def baskets(rng: Rng, scale: float, folder: Path) -> None:
    """The lines of orders of about four products, in no order."""
    count = int(6_000_000 * scale)
    products = skewed(rng, words(rng, 1_000, 5, 14), count)
    save(folder, "baskets", basket=rng.integers(0, count // 4, count) + 10**8, product=products)


MAKERS: list[Maker] = [
    *(groups, joins, tpch, meters, trades, latencies, survey),
    *(page_hits, server_log, log_files, reviews, baskets),
]
