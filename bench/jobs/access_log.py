import polars as pl

(
    pl.scan_csv("access.log", has_header=False, separator="\t", new_columns=["line"])
    .select(f=pl.col("line").str.split(" "))
    .select(
        section=pl.col("f").list.get(5).str.split("/").list.get(1),
        status=pl.col("f").list.get(6).cast(pl.Int64),
        bytes=pl.col("f").list.get(7).cast(pl.Int64),
    )
    .group_by("section", "status")
    .agg(pl.col("bytes").sum())
    .sort("section", "status")
    .sink_csv("out.csv")
)
