import polars as pl

(pl.scan_csv("sales.csv").filter(pl.col("size") != "huge").with_columns(double=pl.col("units") * 2).sink_csv("out.csv"))
