"""Seeded inputs for the jobs that read and write each format."""

import gzip
import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
from inputs import Maker, Rng, words, zipf


def sentences(rng: Rng, count: int, extras: list[str]) -> pl.Series:
    vocabulary = pl.concat([pl.Series(extras, dtype=pl.String), words(rng, 20_000, 2, 9)])
    return vocabulary.gather(zipf(rng, len(vocabulary), 5 * count)).reshape((-1, 5)).arr.join(" ")


def rides(rng: Rng, count: int) -> pl.DataFrame:
    """In the order of their days."""
    return pl.DataFrame(
        {
            "id": np.arange(count),
            "rider": words(rng, 100_000, 6, 12).gather(rng.integers(0, 100_000, count)),
            "city": words(rng, 300, 4, 10, "etaoinshrdlé").gather(zipf(rng, 300, count)),
            "fare": rng.integers(200, 20_000, count) / 100,
            "seats": rng.integers(1, 7, count),
            "day": pl.Series(19_723 + np.sort(rng.integers(0, 100, count)), dtype=pl.Int32).cast(pl.Date),
            "note": sentences(rng, count, []),
        }
    )


def copy_with_duckdb(folder: Path, source: str, target: str) -> None:
    command = f"COPY (FROM read_csv('{source}', all_varchar = true)) TO '{target}'"
    subprocess.run(["duckdb", "-c", command], cwd=folder, check=True)


def ride_files(rng: Rng, scale: float, folder: Path) -> None:
    frame = rides(rng, int(3_000_000 * scale))
    frame.write_csv(folder / "rides.csv")
    for compressed in ("rides.csv.gz", "rides.csv.zst"):
        copy_with_duckdb(folder, "rides.csv", compressed)
    frame.write_ndjson(folder / "rides.jsonl")
    frame.write_json(folder / "rides.json")
    (folder / "latin.csv").write_bytes((folder / "rides.csv").read_text().encode("latin-1"))
    frame.write_csv(folder / "european.csv", separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    broken = pl.when(pl.col("id") % 100 == 99).then(pl.lit("n/a")).otherwise(pl.col("fare").cast(pl.String))
    frame.with_columns(fare=broken).write_csv(folder / "broken.csv")
    quoted = frame.with_columns(note=sentences(rng, len(frame), ["a,", 'the "x"', "end.\n"]))
    quoted.write_csv(folder / "quoted.tsv", separator="\t", quote_style="non_numeric", line_terminator="\r\n")
    table = folder / "odps"
    table.mkdir(exist_ok=True)
    columns = "id:BIGINT,rider:STRING,city:STRING,fare:DOUBLE,seats:BIGINT,day:DATE,note:STRING"
    (table / "__schema__").write_text(f"project=bench\ntable=odps\ncolumns={columns}\n")
    gaps = frame.with_columns(fare=pl.when(pl.col("id") % 10 != 0).then("fare"))
    gaps.write_csv(table / "data", include_header=False, null_value="\\N")


def four_times(file: Path) -> None:
    """A folder named as the file, for jobs that read little of it."""
    file.with_suffix("").mkdir(exist_ok=True)
    for number in range(4):
        link = file.with_suffix("") / f"{number}{file.suffix}"
        link.unlink(missing_ok=True)
        link.hardlink_to(file)


def ride_parquet(rng: Rng, scale: float, folder: Path) -> None:
    frame = rides(rng, int(12_000_000 * scale))
    frame.write_parquet(folder / "rides.parquet")
    four_times(folder / "rides.parquet")
    frame.write_parquet(folder / "one_group.parquet", compression="snappy", row_group_size=len(frame))
    frame.head(len(frame) // 4).write_parquet(folder / "fewer.parquet")


def ride_folders(rng: Rng, scale: float, folder: Path) -> None:
    frame = rides(rng, int(3_000_000 * scale))
    for name in ("small", "gzipped"):
        (folder / name).mkdir(exist_ok=True)
    for number, part in enumerate(frame.head(len(frame) // 3).iter_slices(100)):
        part.write_csv(folder / "small" / f"{number:05}.csv")
    for number, part in enumerate(frame.iter_slices(max(1, len(frame) // 100))):
        (folder / "gzipped" / f"{number:05}.csv.gz").write_bytes(gzip.compress(part.write_csv().encode(), 4))
    pl.concat([frame.drop("note")] * 16).write_parquet(folder / "days", partition_by="day")


def wide_files(rng: Rng, scale: float, folder: Path) -> None:
    count = int(200_000 * scale)
    names = words(rng, 1_000, 3, 9)
    frame = pl.DataFrame(
        {
            f"c{number}": rng.integers(0, 10_000, count) if number % 2 else names.gather(zipf(rng, 1_000, count))
            for number in range(120)
        }
    )
    frame.write_csv(folder / "wide.csv")
    frame.write_ndjson(folder / "wide.jsonl")
    pl.concat([frame] * 10).write_parquet(folder / "wide.parquet")
    four_times(folder / "wide.parquet")


def nested_files(rng: Rng, scale: float, folder: Path) -> None:
    frame = rides(rng, int(1_000_000 * scale))
    count = 3 * len(frame)
    items = pl.DataFrame(
        {
            "id": np.sort(rng.integers(0, len(frame), count)),
            "sku": words(rng, 5_000, 5, 8).gather(zipf(rng, 5_000, count)),
            "qty": rng.integers(1, 10, count),
        }
    )
    lists = items.group_by("id").agg(items=pl.struct("sku", "qty"))
    orders = frame.join(lists, on="id", how="left", maintain_order="left").select(
        "id", "items", buyer=pl.struct("rider", "city", "seats"), tags=pl.col("note").str.split(" ")
    )
    orders.write_ndjson(folder / "orders.jsonl")
    pl.concat([orders] * 4).write_parquet(folder / "orders.parquet")


def irregular_files(rng: Rng, scale: float, folder: Path) -> None:
    """Keys that come and go in any order, escapes, and what mongoexport writes."""
    frame = rides(rng, int(1_000_000 * scale)).with_columns(pl.col("day").cast(pl.String))
    frame = frame.with_columns(note=sentences(rng, len(frame), ['"x"', "张三", "a\nb"]))
    orders = [rng.permutation(frame.columns)[: rng.integers(4, 8)].tolist() for _ in range(1_000)]
    with (
        (folder / "irregular.jsonl").open("w") as irregular,
        (folder / "pretty.json").open("w") as pretty,
        (folder / "mongo.jsonl").open("w") as mongo,
    ):
        pretty.write("[")
        for row, order in zip(frame.iter_rows(named=True), rng.integers(0, 1_000, len(frame)), strict=True):
            print(json.dumps({key: row[key] for key in orders[order]}), file=irregular)
            pretty.write((",\n" if row["id"] else "\n") + json.dumps(row, indent=4))
            wrapped = {
                "id": {"$oid": f"{row['id']:024x}"},
                "fare": {"$numberDouble": str(row["fare"])},
                "seats": {"$numberInt": str(row["seats"])},
                "day": {"$date": row["day"] + "T00:00:00Z"},
            }
            print(json.dumps(row | wrapped, separators=(",", ":")), file=mongo)
        pretty.write("\n]\n")


MAKERS: list[Maker] = [ride_files, ride_parquet, ride_folders, wide_files, nested_files, irregular_files]
