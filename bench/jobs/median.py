import polars as pl

(pl.scan_csv("samples.csv").group_by("sensor").agg(median=pl.col("b").median()).sort("sensor").sink_csv("out.csv"))
