# Apart from the toolchain, which needs no Spark.
name: spark
channels:
  - conda-forge
dependencies:
  - pyspark 4.1.*
  - openjdk 17.*
  - python 3.12.*
