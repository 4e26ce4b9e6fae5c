import polars as pl

(
    pl.scan_csv("text.txt", has_header=False, separator="\t", quote_char=None, schema={"line": pl.String})
    .select(word=pl.col("line").str.to_lowercase().str.split(" "))
    .explode("word")
    .group_by("word")
    .agg(cnt=pl.len())
    .sort("word")
    .sink_csv("out.csv")
)
