"""Runs docs/dropped-table.md as a reader would, and reads restored tables with PyIceberg. Start it with .ci/clients."""
import json, os, re, socket, subprocess, sys, tempfile, time, unittest
from pathlib import Path

from pyiceberg.catalog import load_catalog

PATIENCE_SECONDS = 180
BLOCKS = re.findall(r"(?s)```(\w+)\n(.*?)```", Path("docs/dropped-table.md").read_text())


def rows(arrow):
    return sorted(arrow.to_pylist(), key=lambda row: row["id"])


class OnTheDemo(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="snapfeed-restore-")))
        (self.folder / "snapfeed").symlink_to(Path("snapfeed").resolve())
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.environment = {**os.environ, "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Xmx1g", "SNAPFEED_BROKER_PORT": str(port),
                            "SNAPFEED_HTTP_PORT": "0", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        self.output = self.folder / "demo.log"
        with self.output.open("wb") as log:
            self.demo = subprocess.Popen("exec " + BLOCKS[0][1], shell=True, cwd=self.folder, env=self.environment,
                                         stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.addCleanup(self.demo.wait)
        self.addCleanup(self.demo.kill)

    def test_the_guide_and_the_printed_query(self):
        source = self.wait_until_published()
        self.check_position_deletes(source)
        before = rows(source.scan().to_arrow())

        self.assertEqual(self.shell(BLOCKS[1][1]).returncode, 0)
        self.wait_for("table.dropped")
        for (_, command), (kind, shown) in zip(BLOCKS[2::2], BLOCKS[3::2], strict=True):
            self.assertEqual(kind, "text")
            done = self.shell(command)
            self.assertRegex(done.stdout + done.stderr, ".+".join(map(re.escape, shown.split("…"))))
            self.assertEqual(done.returncode, int(shown.startswith("snapfeed: ")))
        self.assertEqual(rows(self.orders().scan().to_arrow()), before)

    def check_position_deletes(self, source):
        snapshot = next(one for one in source.snapshots() if one.summary["total-position-deletes"] != "0")
        expected = rows(source.scan(snapshot_id=snapshot.snapshot_id).to_arrow())
        self.assertLess(len(expected), int(snapshot.summary["total-records"]))
        for flags in "--to \"it's shared\"", "--to copied --copy-files":
            done = self.shell(f"./snapfeed restore demo.shop.orders --snapshot {snapshot.snapshot_id} {flags} --json")
            self.assertEqual(done.returncode, 0, done.stderr)
            imports, query = re.search(r"PyIceberg +(from .*); (.*)", done.stderr).groups()
            self.assertIn(json.loads(done.stdout.splitlines()[-1])["metadata_location"], query)
            names = {}
            exec(imports, names)
            self.assertEqual(rows(eval(query, names)), expected)

    def wait_until_published(self):
        self.wait_for("table.discovered")
        table = self.orders()
        self.wait_for(str(table.current_snapshot().snapshot_id))
        return table

    def orders(self):
        return load_catalog("demo", uri=f"sqlite:///{self.folder}/demo/lake/catalog.db").load_table("shop.orders")

    def shell(self, command):
        return subprocess.run(["sh", "-ec", command], cwd=self.folder, env=self.environment, capture_output=True, text=True,
                              timeout=PATIENCE_SECONDS)

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (printed := self.output.read_text(errors="replace")):
            self.assertTrue(self.demo.poll() is None and time.monotonic() < deadline, f"No {text} in:\n{printed[-3000:]}")
            time.sleep(0.2)


if __name__ == "__main__":
    unittest.main()
