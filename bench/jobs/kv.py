import polars as pl

fields = pl.Struct({f"kv_k{key:02}": pl.Float64 for key in range(16)})
as_json = '{"kv_' + pl.col("kv").str.replace_many(["=", ","], ['":', ',"kv_']) + "}"
pl.scan_csv("features.csv").with_columns(kv=as_json.str.json_decode(fields)).unnest("kv").sink_csv("out.csv")
