import polars as pl

(pl.scan_csv("samples.csv").with_columns(c=pl.col("a") * pl.col("b")).sink_csv("out.csv"))
