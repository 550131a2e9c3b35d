"""Runs the examples against `snapfeed demo`, once in each format. Start it with .ci/clients."""
import base64, hashlib, http.server, itertools, json, os, re, socket, subprocess, sys, tempfile, threading, time, unittest, zipfile
from pathlib import Path

import fastavro.schema
from confluent_kafka import Consumer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

sys.path.append("examples/python")
import read_avro

PATIENCE_SECONDS = 180
TOPIC = "snapfeed.events"
SCHEMA = "schemas/events.avsc"
FROZEN = Path("src/test/resources/frozen/format-1")
CLASSPATH = Path("examples/target/classpath").read_text()
JAVA = [os.path.join(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java",
        "-XX:TieredStopAtLevel=1", "-cp", "examples/target/classes:" + CLASSPATH]


def comparable(value, name=""):
    """Removes what sets JSON and Avro apart: JSON has snapshot ids as text, and leaves out a file's unused fields."""
    if isinstance(value, dict):
        return {key: comparable(item, key) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [comparable(item, name) for item in value]
    return str(value) if re.search("snapshot_ids?$", name) else value


def lines(path):
    """The lines that are written whole so far."""
    return [line.decode() for line in path.read_bytes().split(b"\n")[:-1]]


class StandInRegistry(http.server.BaseHTTPRequestHandler):
    """Keeps the one schema that is registered, as number 7."""

    def do_POST(self):
        self.server.schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["schema"]
        self.answer(f"/subjects/{TOPIC}-value/versions", {"id": 7})

    def do_GET(self):
        self.answer("/schemas/ids/7", {"schema": self.server.schema})

    def answer(self, path, body):
        self.send_response(200 if self.path.partition("?")[0] == path else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *ignored):
        pass


class WithoutTheDemo(unittest.TestCase):
    def test_the_client_brings_no_iceberg_broker_or_web_server(self):
        jars = [Path(jar) for jar in CLASSPATH.split(":")]
        self.assertEqual(
            {re.sub(r"-\d.*", "", jar.name) for jar in jars},
            {"snapfeed-client", "kafka-clients", "zstd-jni", "lz4-java", "snappy-java", "jackson-core", "jackson-databind",
             "jackson-annotations", "avro", "slf4j-api", "jspecify"})
        with zipfile.ZipFile(jars[0]) as client:
            packages = {Path(name).parent.name for name in client.namelist() if name.endswith(".class")}
        self.assertEqual(packages, {"client", "codec", "error", "event", "log"})

    def test_fastavro_reads_in_the_frozen_records_what_json_holds(self):
        schema = fastavro.schema.load_schema(SCHEMA)
        unchained = lambda record: comparable({**record, "previous_hash": None})
        expected = [unchained(json.loads(line)) for line in lines(FROZEN / "json.jsonl")]
        self.assertGreater(len(expected), 10)
        for name in "single-object", "confluent":
            values = [base64.b64decode(line) for line in lines(FROZEN / f"{name}.base64")]
            self.assertEqual([unchained(read_avro.decode(value, schema)) for value in values], expected)


def spelled(partition):
    """As Java prints a map, without the braces."""
    return ", ".join(f"{name}={'null' if value is None else value}" for name, value in partition.items())


class WithTheDemo(unittest.TestCase):
    def test_json(self):
        self.start_demo()
        self.check_trigger(lambda job: set(re.findall("{(.*?)}", job)), *JAVA, "example.TriggerJob")
        self.check_trigger(lambda job: set(map(spelled, json.loads(job))), sys.executable, "examples/python/trigger_job.py")
        self.check_copy(*JAVA, "example.CopyFileList")
        self.check_copy(sys.executable, "examples/python/copy_file_list.py")
        self.check_topic("application/json", json.loads)

    def test_single_object_avro(self):
        self.start_demo("format=avro")
        printed = self.start(sys.executable, "examples/python/read_avro.py", self.servers, SCHEMA)
        self.check_copy(*JAVA, "example.CopyFileList")
        schema = json.loads(Path(SCHEMA).read_text())
        fingerprint = fastavro.schema.fingerprint(fastavro.schema.to_parsing_canonical_form(schema), "CRC-64-AVRO")

        released = fastavro.schema.load_schema(next((FROZEN / "archive/schemas").iterdir()))

        def decode(value):
            self.assertEqual(value[:10].hex(), "c301" + fingerprint)
            record = read_avro.decode(value, schema)
            self.assertLessEqual(read_avro.decode(value, released).items(), record.items())
            return record

        self.check_topic("application/avro; framing=single-object", decode)
        first = json.loads(self.wait_for("the example's output", lambda: lines(printed))[0])
        self.assertEqual((first["value"]["type"], first["headers"]["ce_id"]), ("table.discovered", "1"))

    def test_confluent_avro(self):
        registry = http.server.ThreadingHTTPServer(("127.0.0.1", 0), StandInRegistry)
        threading.Thread(target=registry.serve_forever, daemon=True).start()
        self.addCleanup(registry.server_close)
        self.addCleanup(registry.shutdown)
        url = f"http://127.0.0.1:{registry.server_port}"
        self.start_demo("format=avro", "registry.url=" + url)
        self.check_copy(*JAVA, "example.CopyFileList")
        deserializer = AvroDeserializer(self.enterContext(SchemaRegistryClient({"url": url})))
        context = SerializationContext(TOPIC, MessageField.VALUE)
        self.check_topic("application/avro; framing=confluent", lambda value: deserializer(value, context))

    def check_trigger(self, partitions_of, *command):
        """Every commit that changes main's rows starts one job, with its partitions; a compaction starts none."""
        self.wait_for("a compaction", lambda: any(record["change"] == "compaction" for record in self.log()))
        table = next(record["table"] for record in self.log() if record["change"] == "compaction")
        output = self.start(*command, self.servers, table)
        compacted_at = next(record["sequence"] for record in self.log(table) if record["change"] == "compaction")
        self.wait_for("a job after it", lambda: any(int(line.split()[1]) > compacted_at for line in lines(output)))
        jobs = {int(sequence): job for _, sequence, job in (line.split(" ", 2) for line in lines(output))}
        expected, changes = {}, []
        for record in self.log_through(table, max(jobs)):
            changes += [record] if record["ref"] == "main" and record["data_changed"] else []
            if record["end_of_commit"] and changes:
                expected[record["sequence"]], changes = changes, []
        self.assertEqual(list(jobs), list(expected))
        self.assertNotIn(compacted_at, jobs)
        for sequence, records in expected.items():
            files = [file for record in records for name in ("added", "removed", "updated") for file in record[name]]
            partitions = {spelled(file["partition"]) for file in files}
            if any(record["reset"] for record in records):
                self.assertEqual(jobs[sequence], "everything")
            else:
                self.assertEqual(partitions_of(jobs[sequence]), partitions)

    def check_copy(self, *command):
        """After files were removed, the copy holds what `snapfeed replay` lists."""
        removal = self.wait_for("a removal", lambda: next((r for r in self.log() if r["ref"] == "main" and r["removed"]), None))
        table, copy = removal["table"], self.folder / f"copy-{next(self.numbers)}"
        self.start(*command, self.servers, table, copy)
        self.wait_for("the copy", lambda: copy.exists() and int(lines(copy)[0][2:]) >= removal["sequence"])
        sequence, *paths = lines(copy)
        snapshot = [record for record in self.log_through(table, int(sequence[2:])) if record["ref"] == "main"][-1]["snapshot_id"]
        replayed = subprocess.run(["./snapfeed", "replay", table, "--kafka", self.servers, "--snapshot", snapshot, "--json"],
                                  capture_output=True, timeout=PATIENCE_SECONDS, env=self.environment)
        self.assertEqual(replayed.returncode, 0, replayed.stderr)
        self.assertTrue(paths)
        self.assertEqual(paths, sorted(json.loads(line)["path"] for line in replayed.stdout.splitlines()))

    def check_topic(self, content_type, decode):
        """librdkafka finds all that `snapfeed tail` has printed, with its headers and an unbroken hash chain."""
        expected = {(record["table"], record["sequence"]): record for record in self.log()}
        count, hashes = len(expected), {}
        consumer = Consumer({"bootstrap.servers": self.servers, "group.id": "check", "auto.offset.reset": "earliest"})
        self.addCleanup(consumer.close)
        consumer.subscribe([TOPIC])
        deadline = time.monotonic() + PATIENCE_SECONDS
        while expected:
            message = consumer.poll(max(0, deadline - time.monotonic()))
            self.assertTrue(message is not None and time.monotonic() < deadline, f"librdkafka did not find {list(expected)}")
            self.assertIsNone(message.error())
            table, record = message.key().decode(), decode(message.value())
            self.assertEqual(record["previous_hash"], hashes.get(table))
            hashes[table] = hashlib.sha256(message.value()).hexdigest()
            headers = {name: value.decode() for name, value in message.headers()}
            self.assertRegex(headers.pop("ce_time"), r"^\d{4}-.*Z$")
            self.assertEqual(headers, comparable({
                "ce_specversion": "1.0", "ce_id": str(record["sequence"]), "ce_source": table, "ce_type": record["type"],
                "ce_sequence": f"{record['sequence']:020}", "ce_ref": record["ref"], "ce_change": record["change"],
                "content-type": content_type}))
            if (table, record["sequence"]) in expected:
                self.assertEqual(comparable(record), comparable(expected.pop((table, record["sequence"]))))
        print(f"{count} records", end=" ... ", file=sys.stderr)

    def start_demo(self, *settings):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="snapfeed-clients-")))
        self.processes, self.numbers = [], itertools.count()
        self.environment = {**os.environ, "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Xmx1g", "AWS_EC2_METADATA_DISABLED": "true"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.servers = f"127.0.0.1:{port}"
        settings = (f"broker.port={port}", "http.port=0", "views.enabled=false", *settings)
        flags = [word for setting in settings for word in ("--set", setting)]
        self.start("./snapfeed", "demo", "--pace", "500ms", "--data-dir", self.folder / "data", *flags)
        self.tail = self.start("./snapfeed", "tail", "--kafka", self.servers, "--from-beginning", "--json")
        self.wait_for("the demo's first record", self.log)

    def start(self, *command):
        """Runs a program until the test ends, and returns the file of its standard output."""
        out, err = (self.folder / f"{name}-{next(self.numbers)}" for name in ("out", "err"))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=self.environment)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.processes.append((process, err))
        return out

    def log(self, table=None):
        return [record for record in map(json.loads, lines(self.tail)) if table in (None, record["table"])]

    def log_through(self, table, sequence):
        self.wait_for(f"sequence {sequence} of {table}", lambda: len(self.log(table)) >= sequence)
        return self.log(table)[:sequence]

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            if time.monotonic() > deadline or any(process.poll() is not None for process, _ in self.processes):
                reports = (f"{process.args} (status {process.poll()})\n{err.read_text()[-3000:]}" for process, err in self.processes)
                self.fail(f"Waited in vain for {what}.\n" + "\n".join(reports))
            time.sleep(0.2)
        return result


if __name__ == "__main__":
    unittest.main()
