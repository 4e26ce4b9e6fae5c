"""The peers of spark.py, for `spark-submit`:  spark_jobs.py dataframe|rdd JOB

Each writes the folder `out`. Unlike Millrace, it need not put its rows in order.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as f

HERE = Path.cwd().as_uri()
GAP = 1800


def dataframe_wordcount(spark: Any) -> Any:
    words = spark.read.text(f"{HERE}/text.txt").select(f.explode(f.split(f.lower("value"), " ")).alias("word"))
    return words.groupBy("word").count()


def dataframe_resolve(spark: Any) -> Any:
    people = spark.read.csv(f"{HERE}/people.csv", header=True, schema="idcard string, name string, dept string")
    police = f.min(f.when(f.col("dept") == "公安", f.col("position"))).alias("police")
    # Both aggregations then need only the one shuffle.
    placed = people.withColumn("position", f.monotonically_increasing_id()).repartition("idcard")
    votes = placed.groupBy("idcard", "name").agg(police, f.count("*").alias("votes"))
    rank = f.struct(f.coalesce("police", f.lit(2**63 - 1)), -f.col("votes"), "name")
    return votes.groupBy("idcard").agg(f.min_by("name", rank))


def dataframe_visits(spark: Any) -> Any:
    events = spark.read.csv(f"{HERE}/events.csv", header=True, schema="user long, ts long, page string")
    by_time = Window.partitionBy("user").orderBy("ts")
    opens = f.coalesce(f.col("ts") - f.lag("ts").over(by_time) > GAP, f.lit(True)).cast("int")
    visit = f.sum(opens).over(by_time.rowsBetween(Window.unboundedPreceding, 0))
    groups = events.select("user", "ts", visit.alias("visit")).groupBy("user", "visit")
    return groups.agg(f.min("ts"), f.count("*"), f.max("ts") - f.min("ts")).drop("visit")


def fields_of(spark: Any, name: str, header: str) -> Any:
    lines = spark.sparkContext.textFile(f"{HERE}/{name}")
    return lines.filter(lambda line: not line.startswith(header)).map(lambda line: line.split(","))


def rdd_wordcount(spark: Any) -> Any:
    def count(lines: Iterable[str]) -> Iterable[tuple[str, int]]:
        return Counter(word for line in lines for word in line.lower().split()).items()

    return spark.sparkContext.textFile(f"{HERE}/text.txt").mapPartitions(count).reduceByKey(int.__add__)


def rdd_resolve(spark: Any) -> Any:
    def keyed(split: int, rows: Iterable[list[str]]) -> Iterator[tuple[str, tuple[int, str]]]:
        for number, (idcard, name, dept) in enumerate(rows):
            yield idcard, ((split << 32) + number if dept == "公安" else -1, name)

    def best_name(rows: Iterable[tuple[int, str]]) -> str:
        if police := [row for row in rows if row[0] >= 0]:
            return min(police)[1]
        return min((-votes, name) for name, votes in Counter(name for _, name in rows).items())[1]

    return fields_of(spark, "people.csv", "idcard").mapPartitionsWithIndex(keyed).groupByKey().mapValues(best_name)


def rdd_visits(spark: Any) -> Any:
    def visits(group: tuple[int, Iterable[int]]) -> Iterator[tuple[int, int, int, int]]:
        user, times = group[0], sorted(group[1])
        first = 0
        for end in range(1, len(times) + 1):
            if end == len(times) or times[end] - times[end - 1] > GAP:
                yield user, times[first], end - first, times[end - 1] - times[first]
                first = end

    return (
        fields_of(spark, "events.csv", "user").map(lambda row: (int(row[0]), int(row[1]))).groupByKey().flatMap(visits)
    )


def main() -> None:
    style, job = sys.argv[1:]
    rows = globals()[f"{style}_{job}"](SparkSession.builder.getOrCreate())
    if style == "dataframe":
        rows.write.csv(f"{HERE}/out")
    else:
        rows.map(lambda row: ",".join(map(str, row))).saveAsTextFile(f"{HERE}/out")


if __name__ == "__main__":
    main()
