import polars as pl

(
    pl.scan_csv("events.csv")
    .group_by("user")
    .agg(pl.col("ts").top_k(3))
    .explode("ts")
    .sort("user", "ts", descending=[False, True])
    .sink_csv("out.csv")
)
