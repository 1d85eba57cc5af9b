"""From launch to PySpark's first result. Usage: python3 pyspark_launch.py MILLISECONDS_SINCE_THE_EPOCH"""
import json
import sys
import time

from pyspark import SparkConf, SparkContext

sc = SparkContext("local[2]", conf=SparkConf().set("spark.ui.enabled", "false"))
check = sc.range(0, 100).map(lambda x: x + 1).sum()
print(json.dumps({"workload": "launch", "ms": time.time() * 1000 - float(sys.argv[1]), "check": check}))
