# Runs the queries of sql.ts on Spark SQL. Usage: spark-submit spark_sql.py WORK.json ANSWERS.json

import datetime
import json
import statistics
import sys
import time

from pyspark.sql import SparkSession

with open(sys.argv[1]) as file:
    work = json.load(file)

# The default of 200 shuffle partitions is meant for clusters, and would only slow two cores down.
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 4).getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
for name, path in work["tables"].items():
    spark.read.parquet(path).createOrReplaceTempView(name)

answers = {}
for name, query in work["queries"].items():
    rows = [list(row) for row in spark.sql(query).collect()]
    times = []
    for _ in range(work["runs"]):
        start = time.perf_counter()
        spark.sql(query).collect()
        times.append(1000 * (time.perf_counter() - start))
    answers[name] = {"times": times, "rows": rows}
    print(json.dumps({"workload": name, "ms": statistics.median(times), "check": len(rows)}), flush=True)


def plain(value):
    """A date or a decimal, as JavaScript would write it."""
    return f"{value}T00:00:00.000Z" if isinstance(value, datetime.date) else float(value)


with open(sys.argv[2], "w") as file:
    json.dump(answers, file, default=plain)
