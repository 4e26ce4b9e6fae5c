name: yardstick
channels:
  - conda-forge
dependencies:
  - python 3.12.*
  - duckdb-cli
  - polars
  - numpy
  - time
  - pymongo
