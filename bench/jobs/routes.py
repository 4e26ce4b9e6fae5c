import polars as pl

route = ["Spcode", "Spname", "Consignid", "Consname", "Region", "Regionname", "Serviceid", "Servicename", "Srctermid"]
(
    pl.scan_ndjson("log.jsonl", schema=dict.fromkeys([*route, "Logtime"], pl.String))
    .filter(pl.col("Logtime") >= "20120804", pl.col("Logtime") < "20120901")
    .group_by(route)
    .agg(count=pl.len())
    .sort(route)
    .sink_csv("out.csv")
)
