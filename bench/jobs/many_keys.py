import polars as pl

pl.scan_csv("ledger.csv").group_by("account").agg(pl.col("cents").sum()).sort("account").sink_csv("out.csv")
