"""Answers each line "TABLE FROM TO" with the changes between two snapshots, by Spark.

An answer is a JSON array of [change type, id, revision]. The first line says that Spark is up.
"""

import json
import os
import sys

from pyspark.sql import SparkSession

runtime, warehouse, heap = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.memory", heap)
    .config("spark.driver.extraClassPath", runtime)
    .config("spark.local.dir", os.getcwd())
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    # The default of 200 suits a cluster.
    .config("spark.sql.shuffle.partitions", os.cpu_count())
    .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.lake.type", "hadoop")
    .config("spark.sql.catalog.lake.warehouse", os.path.dirname(warehouse))
    .getOrCreate()
)
spark.sparkContext.setLogLevel("ERROR")
print("ready", flush=True)

for line in sys.stdin:
    table, start, end = line.split()
    spark.sql(
        f"""CALL lake.system.create_changelog_view(
              table => '`{os.path.basename(warehouse)}`.`{table}`',
              options => map('start-snapshot-id', '{start}', 'end-snapshot-id', '{end}'),
              changelog_view => 'changes',
              compute_updates => true)"""
    )
    rows = spark.table("changes").collect()
    print(json.dumps([[row["_change_type"], row.id, row.revision] for row in rows]), flush=True)
