import polars as pl

(
    pl.scan_parquet("sales.parquet")
    .filter(pl.col("size") != "huge")
    .group_by("store", "product")
    .agg(sales=pl.len(), revenue=(pl.col("units") * pl.col("price")).sum())
    .sort("store", "product")
    .sink_csv("out.csv")
)
