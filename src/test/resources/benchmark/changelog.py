"""Has Spark answer each line of the input with one of JSON. The first line says that Spark is up.

changes TABLE FROM TO   the changes between two snapshots, each as [change type, id, revision]
merge TABLE SOURCE      deletes the rows with an even id of the source, and updates the others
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


def named(table):
    return f"`{os.path.basename(warehouse)}`.`{table}`"


def changes(table, start, end):
    spark.sql(
        f"""CALL lake.system.create_changelog_view(
              table => '{named(table)}',
              options => map('start-snapshot-id', '{start}', 'end-snapshot-id', '{end}'),
              changelog_view => 'changes',
              compute_updates => true)"""
    )
    return [[row["_change_type"], row.id, row.revision] for row in spark.table("changes").collect()]


def merge(table, source):
    spark.sql(
        f"""MERGE INTO lake.{named(table)} t USING lake.{named(source)} s ON t.id = s.id
            WHEN MATCHED AND t.id % 2 = 0 THEN DELETE
            WHEN MATCHED THEN UPDATE SET *"""
    )


for line in sys.stdin:
    verb, *arguments = line.split()
    print(json.dumps({"changes": changes, "merge": merge}[verb](*arguments)), flush=True)
