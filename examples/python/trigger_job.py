"""Starts one job for each commit that changed rows. Arguments: Kafka's servers, and a table's name or a glob."""
import fnmatch, json, sys
from confluent_kafka import Consumer, KafkaException

servers, tables = sys.argv[1:]
consumer = Consumer({"bootstrap.servers": servers, "group.id": "python-trigger-job", "isolation.level": "read_committed",
                     "auto.offset.reset": "earliest", "enable.auto.commit": False})
consumer.subscribe(["snapfeed.triggers"])
while True:
    message = consumer.poll()
    if message.error():
        raise KafkaException(message.error())
    trigger = json.loads(message.value())
    if trigger["data_changed"] and fnmatch.fnmatchcase(trigger["table"], tables):
        whole = trigger["reset"] or trigger["partitions"]["truncated"]
        partitions = "everything" if whole else json.dumps([entry["partition"] for entry in trigger["partitions"]["entries"]])
        # Your job goes here. After a crash a trigger may come again; its table and sequence tell.
        print(trigger["table"], trigger["sequence"], partitions, flush=True)
    consumer.commit(message, asynchronous=False)
