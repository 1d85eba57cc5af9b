"""Prints what PySpark reads in DIR/ours, as JSON, and has it write the same rows to DIR/theirs."""

import datetime
import decimal
import json
import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ours, theirs = f"{sys.argv[1]}/ours", f"{sys.argv[1]}/theirs"
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.shuffle.partitions", "1")
    .getOrCreate()
)


def rows(frame):
    options = {"ignoreNullFields": "false"}
    texts = frame.orderBy("id").select(F.to_json(F.struct("*"), options))
    return [json.loads(text) for (text,) in texts.collect()]


flat = "id long, text string, score double, ok boolean, at timestamp"
table = spark.read.parquet(f"{ours}/parquet")
seen = {
    "text": [line for (line,) in spark.read.text(f"{ours}/text").collect()],
    "csv": rows(spark.read.csv(f"{ours}/csv", flat, header=True, escape='"', multiLine=True, mode="FAILFAST")),
    "json": rows(spark.read.json(f"{ours}/json", flat, mode="FAILFAST")),
    "parquet": rows(table),
    "gzipParquet": rows(spark.read.parquet(f"{ours}/gzip-parquet")),
    "filtered": rows(table.where("text >= 'z' or score < 0")),
    "nested": rows(spark.read.parquet(f"{ours}/nested")),
    "nestedSchema": spark.read.parquet(f"{ours}/nested").schema.simpleString(),
    "notANumber": spark.read.parquet(f"{ours}/nan").where("value > 100").count(),
    "partitioned": {
        kind: rows(spark.read.format(kind).option("header", True).load(f"{ours}/by-{kind}").withColumn("id", F.col("id").cast("int")))
        for kind in ["csv", "json", "parquet"]
    },
    "empty": spark.read.parquet(f"{ours}/empty").count(),
}

spark.read.text(f"{ours}/text").write.text(f"{theirs}/text", compression="gzip")
table.write.csv(f"{theirs}/csv", header=True)
table.write.csv(f"{theirs}/bare-csv", compression="gzip")
table.write.json(f"{theirs}/json", ignoreNullFields=False)
for codec in ["snappy", "gzip", "zstd", "lz4", "uncompressed"]:
    table.write.parquet(f"{theirs}/parquet-{codec}", compression=codec)
table.write.partitionBy("id").parquet(f"{theirs}/partitioned")
spark.read.parquet(f"{ours}/nested").write.parquet(f"{theirs}/nested")
spark.range(1).select(
    F.lit(decimal.Decimal("-12.34")).cast("decimal(9,2)").alias("small"),
    F.lit(decimal.Decimal("0.3")).cast("decimal(38,18)").alias("wide"),
    F.lit(datetime.date(1969, 12, 31)).alias("day"),
    F.expr("timestamp_ntz '1960-01-01 00:00:00.0015'").alias("local"),
    F.lit(-3).cast("tinyint").alias("tiny"),
).write.parquet(f"{theirs}/types")

spark.read.text(f"{ours}/text").write.text(f"{theirs}/deflate", compression="deflate")
places = spark.read.parquet(f"{ours}/by-parquet")
for kind in ["csv", "json", "parquet"]:
    places.write.partitionBy("city", "year").option("header", True).format(kind).save(f"{theirs}/by-{kind}")

days = ["0001-01-01", "1000-03-01", "1582-10-04", "1582-10-15"]
old = spark.sql(f"select date(d) day, timestamp(d || ' 01:02:03') at from values {str(days)[1:-1]} t(d)")
spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
for stored in ["INT96", "TIMESTAMP_MICROS"]:
    spark.conf.set("spark.sql.parquet.outputTimestampType", stored)
    old.write.parquet(f"{theirs}/legacy-{stored}")
spark.conf.set("spark.sql.session.timeZone", "Europe/Paris")
old.write.parquet(f"{theirs}/legacy-paris")

stream = spark.readStream.text(f"{ours}/text").writeStream.option("checkpointLocation", f"{theirs}/checkpoint")
stream.trigger(availableNow=True).start(f"{theirs}/stream").awaitTermination()

print(json.dumps(seen))
