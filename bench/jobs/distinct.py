import polars as pl

(pl.scan_csv("events.csv").group_by("page").agg(users=pl.col("user").n_unique()).sort("page").sink_csv("out.csv"))
