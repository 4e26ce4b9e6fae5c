import polars as pl

(
    pl.scan_csv("people.csv", infer_schema=False)
    .group_by("idcard", "name")
    .agg(trusted=(pl.col("dept") == "公安").any(), votes=pl.len())
    .sort("idcard", "trusted", "votes", "name", descending=[False, True, True, False])
    .filter(pl.col("idcard").ne_missing(pl.col("idcard").shift()))
    .select("idcard", "name")
    .sink_csv("out.csv")
)
