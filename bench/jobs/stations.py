import polars as pl

celsius = pl.col("celsius")
(
    pl.scan_csv(
        "measurements.csv", has_header=False, separator=";", schema={"station": pl.String, "celsius": pl.Float64}
    )
    .group_by("station")
    .agg(low=celsius.min(), mean=celsius.mean(), high=celsius.max())
    .sort("station")
    .sink_csv("out.csv")
)
