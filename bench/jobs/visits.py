import polars as pl

user, ts = pl.col("user"), pl.col("ts")
(
    pl.scan_csv("events.csv")
    .select(user, ts)
    .sort(user, ts)
    .group_by(visit=(user.ne_missing(user.shift()) | (ts.diff() > 1800)).cum_sum(), maintain_order=True)
    .agg(user.first(), start=ts.first(), events=pl.len(), seconds=ts.last() - ts.first())
    .drop("visit")
    .sink_csv("out.csv")
)
