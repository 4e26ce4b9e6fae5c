import polars as pl

(
    pl.scan_csv("sales.csv")
    .group_by("store", "product", "size")
    .agg(pl.col("price").mean())
    .collect(engine="streaming")
    .with_columns(pl.col("size") + "_price_mean")
    .pivot("size", index=["store", "product"], values="price", sort_columns=True)
    .sort("store", "product")
    .write_csv("out.csv")
)
