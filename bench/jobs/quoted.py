import polars as pl

(
    pl.scan_csv("sales.csv")
    .group_by("store", "product")
    .agg(sales=pl.len(), revenue=(pl.col("units") * pl.col("price")).sum())
    .sort("store", "product")
    .sink_csv("out.csv")
)
