"""Runs the README and each page of docs/guides as written, and checks what a page cannot show. Start it with .ci/guides."""
import base64, contextlib, hmac, http.client, json, re, signal, sqlite3, time, unittest

from pyiceberg.catalog import load_catalog
from pyiceberg.table import StaticTable
from pyiceberg.types import StringType

from guide_reader import PAGES, Reader, shows

COPY = "python3 examples/python/copy_to_sqlite.py"


def rows(arrow):
    return sorted(arrow.to_pylist(), key=lambda row: row["id"])


def orders(reader):
    return load_catalog("demo", uri=f"sqlite:///{reader.folder}/demo/lake/catalog.db").load_table("shop.orders")


def copied(reader, file):
    with contextlib.closing(sqlite3.connect(reader.folder / file)) as db:
        db.row_factory = sqlite3.Row
        return [{name: row[name] for name in row.keys() if name != "_key"} for row in db.execute("SELECT * FROM orders ORDER BY id")]


def progress(reader, file):
    with contextlib.closing(sqlite3.connect(reader.folder / file)) as db:
        return db.execute("SELECT sequence, position FROM snapfeed_progress").fetchone()


def records(reader, flags, *awaited):
    """The lines that `tail` prints from the beginning, once the awaited ones are among them."""
    with reader.terminal("records", f"./snapfeed tail --from-beginning --json {flags}") as terminal:
        for line in awaited:
            reader.await_output("records", line)
        return re.findall(r"(?m)^\{.*\n", terminal.output())


class Guides(unittest.TestCase):
    def test_every_page_has_a_test(self):
        self.assertEqual([], [page.name for page in PAGES.glob("*.md") if not hasattr(self, "test_" + page.stem.replace("-", "_"))])

    def test_other_output_is_noticed(self):
        self.assertTrue(shows("first\na  1 b\nc\nd\nlast", "a … b\n…\nd\n"))
        for output in "a 1 b", "a 1 b!\nd", "!a 1 b\nd", "a\nb\nd", "d\na 1 b":
            self.assertFalse(shows(output, "a … b\n…\nd\n"), output)

    def test_readme(self):
        with Reader("../../README.md") as reader:
            reader.follow()

    def test_first_events(self):
        with Reader("first-events.md") as reader:
            reader.follow()

    def test_start_a_job(self):
        with Reader("start-a-job.md") as reader:
            reader.follow(until="6.")
            # Commits that were made while the receiver was down have their jobs too, and no commit has two.
            printed = reader.last_output["receiver"] + reader.terminals["receiver"].output()
            jobs = [int(job) for job in re.findall(r"orders #(\d+)", printed)]
            triggers = map(json.loads, records(reader, "--triggers demo.shop.orders", f'…"sequence":{jobs[-1]},…'))
            self.assertEqual(jobs, [one["sequence"] for one in triggers if one["data_changed"] and one["sequence"] <= jobs[-1]])

            with contextlib.closing(sqlite3.connect(reader.folder / "demo/calls.db")) as db:
                first_call, = db.execute("SELECT id FROM calls ORDER BY rowid").fetchone()
            self.assertEqual(self.call(reader, first_call), 204)
            self.assertEqual(self.call(reader, "stale", age=600), 401)
            self.assertEqual(self.call(reader, "changed", added=b" "), 401)
            self.assertNotIn("made.up", reader.terminals["receiver"].output())
            self.assertEqual(self.call(reader, "new"), 204)
            self.assertIn("Job for made.up #1", reader.terminals["receiver"].output())

    def call(self, reader, call_id, age=0, added=b""):
        key = base64.b64decode((reader.folder / "demo/jobs.secret").read_text().removeprefix("whsec_"))
        body, timestamp = b'{"table": "made.up", "sequence": 1, "changes": []}', int(time.time()) - age
        signature = base64.b64encode(hmac.digest(key, f"{call_id}.{timestamp}.".encode() + body, "sha256"))
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", int(reader.ports["8000"]), timeout=60)) as receiver:
            receiver.request("POST", "/", body + added,
                             {"webhook-id": call_id, "webhook-timestamp": timestamp, "webhook-signature": b"v1," + signature})
            return receiver.getresponse().status

    def test_copy_rows(self):
        with Reader("copy-rows.md") as reader:
            for section in "3.", "4.", "5.", "6.", "7.":
                reader.follow(until=section)
                self.assertEqual(copied(reader, "demo/copy.db"), rows(orders(reader).scan().to_arrow()), f"before step {section}")

            with orders(reader).update_schema() as schema:
                schema.rename_column("status", "state").delete_column("coupon").add_column("note", StringType())
            reader.await_output("copy", "…: truncated, …\n…: truncated, …")
            self.assertEqual(copied(reader, "demo/copy.db"), rows(orders(reader).scan().to_arrow()))
            self.check_restart_after_every_line(reader)

    def check_restart_after_every_line(self, reader):
        """Wherever its input ends, the copy is the table as some commit left it. Then it starts again with more."""
        _, last = progress(reader, "demo/copy.db")
        lines = records(reader, "--rows demo.shop.orders", f"…{orders(reader).metadata_location}…", f'…"position":{last}}}…')
        commits = [line for line in lines if "row-commits" in line]
        changes = [line for line in lines if "row-commits" not in line]
        states = {(one["sequence"], one["position"]): one for one in (json.loads(line)["value"] for line in commits)}
        compared = set()
        for count in range(1, len(changes) + 1):
            (reader.folder / "input").write_text("".join(commits + changes[:count] if count % 2 else changes[:count] + commits))
            reader.run(f"{COPY} again.db orders < input")
            commit = states.get(progress(reader, "again.db"))
            if not commit or not commit["snapshot_id"]:
                continue
            past = StaticTable.from_metadata(commit["metadata_location"])
            if past.current_snapshot().summary["total-equality-deletes"] == "0":  # PyIceberg cannot read the others.
                self.assertEqual(copied(reader, "again.db"), rows(past.scan().to_arrow()), f"after {count} changes")
                compared.add(commit["position"])
        self.assertGreater(len(compared), 10)
        self.assertEqual(copied(reader, "again.db"), copied(reader, "demo/copy.db"))

    def test_audit(self):
        with Reader("audit.md") as reader:
            reader.follow()

    def test_dropped_table(self):
        with Reader("dropped-table.md") as reader:
            reader.follow(until="2.")
            source = orders(reader)
            self.check_position_deletes(reader, source)
            before = rows(source.scan().to_arrow())
            reader.follow(until="6.")
            self.assertEqual(rows(orders(reader).scan().to_arrow()), before)

    def check_position_deletes(self, reader, source):
        """Runs the query that `restore` prints, on a table whose deletes name their data files by path."""
        snapshot = next(one for one in source.snapshots() if one.summary["total-position-deletes"] != "0")
        expected = rows(source.scan(snapshot_id=snapshot.snapshot_id).to_arrow())
        self.assertLess(len(expected), int(snapshot.summary["total-records"]))
        for flags in "--to \"it's shared\"", "--to copied --copy-files":
            notes = reader.run(f"./snapfeed restore demo.shop.orders --snapshot {snapshot.snapshot_id} {flags} --json > outcome")
            imports, query = re.search(r"PyIceberg +(from .*); (.*)", notes).groups()
            self.assertIn(json.loads((reader.folder / "outcome").read_text().splitlines()[-1])["metadata_location"], query)
            names = {}
            exec(imports, names)
            self.assertEqual(rows(eval(query, names)), expected)

    def test_production(self):
        with Reader("production.md") as reader:
            reader.follow(until="9.")
            token = (reader.folder / "demo/http-token").read_text().strip()
            self.assertNotIn(token, reader.terminals["second"].output())


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the terminals are ended too.
    unittest.main(warnings="ignore")  # PyIceberg leaves its catalog's connections open.
