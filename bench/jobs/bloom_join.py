import polars as pl

(
    pl.scan_csv("views.csv")
    .join(pl.scan_csv("orders.csv"), on="user")
    .group_by("user")
    .agg(views=pl.len(), seconds=pl.col("seconds").sum(), cents=pl.col("cents").max())
    .sort("user")
    .sink_csv("out.csv")
)
