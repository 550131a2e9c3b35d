"""Follows docs/airflow.md with a real Airflow, the real command and real commits. Start it with .ci/airflow."""
import contextlib, json, os, re, secrets, signal, socket, sqlite3, subprocess, tempfile, time, unittest
from pathlib import Path

import httpx

PATIENCE_SECONDS = 180
TOKEN_SECONDS = 5
GUIDE = Path("docs/airflow.md").read_text()
TABLE = "lake.shop.orders"
DAG = "/dags/orders_changed"


def block(text):
    """The guide's first code block that holds this text."""
    return next(code for code in re.findall(r"(?s)```\w+\n(.*?)```", GUIDE) if text in code)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class AirflowGuide(unittest.TestCase):
    def test_the_guide(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="snapfeed-airflow-")))
        (self.folder / "snapfeed").symlink_to(Path("snapfeed").resolve())
        self.logs = {}
        self.start_airflow()
        self.write_settings()
        self.check_refusals()
        self.assertEqual(self.send_sample(), [])
        last = self.check_commits()
        self.check_pause_and_repeat(last)

    def start_airflow(self):
        port, self.password = free_port(), secrets.token_hex(16)
        self.url = f"http://127.0.0.1:{port}"
        settings = {
            "API__HOST": "127.0.0.1", "API__PORT": port, "API__BASE_URL": self.url, "API__WORKERS": 1,
            "API_AUTH__JWT_EXPIRATION_TIME": TOKEN_SECONDS, "API_AUTH__JWT_LEEWAY": 0,
            "CORE__LOAD_EXAMPLES": False, "CORE__PARALLELISM": 1, "DAG_PROCESSOR__PARSING_PROCESSES": 1,
            "CORE__SIMPLE_AUTH_MANAGER_USERS": "snapfeed:op,reader:viewer,checker:admin"}
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "SNAPFEED"))},
            **{"AIRFLOW__" + name: str(value) for name, value in settings.items()},
            "AIRFLOW_HOME": str(self.folder), "AIRFLOW_PASSWORD": self.password, "PYTHONUNBUFFERED": "1",
            "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Xmx1g", "AWS_EC2_METADATA_DISABLED": "true"}
        passwords = dict.fromkeys(("snapfeed", "reader", "checker"), self.password)
        (self.folder / "simple_auth_manager_passwords.json.generated").write_text(json.dumps(passwords))
        (self.folder / "dags").mkdir()
        (self.folder / "dags/orders_changed.py").write_text(block("@dag"))
        self.shell("airflow db migrate")
        self.server = self.start("airflow api-server")
        self.start("airflow dag-processor")
        self.start("airflow scheduler --skip-serve-logs")
        self.wait_for("Airflow's API", lambda: "Uvicorn running" in self.output(self.server))
        self.wait_for("the asset", lambda: self.api("/assets")["assets"])

    def write_settings(self):
        self.asset = int(re.search(rf"(\d+) +\| {TABLE}", self.shell(block("assets list")))[1])
        self.kafka_port = free_port()
        (self.folder / "snapfeed.properties").write_text(
            block("webhook.airflow.url").replace("42", str(self.asset)).replace("http://localhost:8080", self.url)
            + f"broker.port={self.kafka_port}\nhttp.port=0\nviews.enabled=false\ndata.dir={self.folder}/data\n"
            + f"catalog.lake.type=jdbc\ncatalog.lake.uri=jdbc:sqlite:{self.folder}/catalog.db\n"
            + f"catalog.lake.warehouse={self.folder}/warehouse\ncatalog.lake.jdbc.busy_timeout=30000\n")

    def check_refusals(self):
        """Each mistake gives the text and the status in its row of the guide's table."""
        mistakes = {
            "Cannot get a token": ['auth.body={"username": "snapfeed", "password": "wrong"}'],
            "Not authenticated": ["auth.url=", "auth.body="],
            "Forbidden": ['auth.body={"username": "reader", "password": "${env:AIRFLOW_PASSWORD}"}'],
            "was not found": ['body={"asset_id": 999}'],
            "Field required": ["body="],
            "Method Not Allowed": [f"url={self.url}/api/v2/asset/events"]}
        rows = dict(re.findall(r"(?m)^\| `(.*?)` \| \w+ (\d{3})", GUIDE))
        self.assertEqual(list(rows), list(mistakes))
        for text, settings in mistakes.items():
            flags = "".join(f" --set 'webhook.airflow.{setting}'" for setting in settings)
            answer = self.shell(block("./snapfeed webhook test").strip() + flags, status=1)
            self.assertIn(text, answer)
            self.assertRegex(answer, f"(status|answered) {rows[text]}")
        self.assertEqual(self.events(), [])

    def send_sample(self):
        """Returns the sequences that were handled in the one run that the sample starts."""
        before = len(self.runs())
        self.shell(block("./snapfeed webhook test"))
        self.wait_for("the sample's run", lambda: len(self.runs()) > before)
        sequences, = self.handled()[before:]
        return sequences

    def check_commits(self):
        log_start = len(self.output(self.server))
        feed = self.start(block("./snapfeed run"))
        tail = self.start(f"./snapfeed tail --triggers --from-beginning --json --kafka 127.0.0.1:{self.kafka_port}")
        writer = self.start("./snapfeed demo --write-only --pace 1s --config snapfeed.properties")
        triggers = lambda: [json.loads(line) for line in re.findall(r"(?m)^\{.*\n", self.output(tail))]
        wanted = lambda: [trigger for trigger in triggers() if trigger["table"] == TABLE and trigger["data_changed"]]
        # From here on, only the feed posts events.
        answers = lambda: re.findall(r'POST /api/v2/assets/events HTTP/1.1" (\d+)', self.output(self.server)[log_start:])
        self.wait_for("20 triggers", lambda: len(wanted()) >= 20)
        self.stop(writer)
        self.wait_for("the last commit's trigger", lambda: wanted()[-1]["snapshot_id"] == self.last_change())
        self.wait_for("the last call", lambda: answers().count("200") >= len(wanted()))
        self.wait_for("the runs to end", self.is_idle)
        self.stop(feed)

        expected, statuses, events = wanted(), " ".join(answers()), self.events()[1:]
        self.assertEqual([event["extra"] for event in events], [{**trigger, "from_rest_api": True} for trigger in expected])
        self.assertRegex(statuses, r"^200( 200| 401 200)* 401 200( 200)*$", "No token was refused and replaced")
        self.assertGreater(self.runs()[-1]["start_date"], events[-1]["timestamp"])
        released, handled = self.send_sample(), self.handled()[1:]
        self.assertEqual(sum(handled, []), [trigger["sequence"] for trigger in expected])
        self.assertGreater(max(map(len, handled)), 1, "No run had several triggers")
        print(f"\n{len(expected)} of {len(triggers())} triggers were for the DAG. Airflow answered {statuses.count('200')} calls"
              f" with 200, and {statuses.count('401')} with 401 for an expired token. Sequences by run: {handled}."
              f" The last sample released {released}.", flush=True)
        return expected[-1]

    def check_pause_and_repeat(self, trigger):
        """A paused DAG gets its events with the next one, and handles a repeated trigger once."""
        self.api(DAG, "PATCH", {"is_paused": True})
        for _ in range(2):
            self.api("/assets/events", "POST", {"asset_id": self.asset, "extra": trigger})
        self.api(DAG, "PATCH", {"is_paused": False})
        self.assertTrue(self.is_idle())
        self.assertEqual(self.send_sample(), [trigger["sequence"]])

    def last_change(self):
        """Main's newest snapshot that is not a compaction, from the table's own metadata."""
        with contextlib.closing(sqlite3.connect(self.folder / "catalog.db")) as catalog:
            location, = catalog.execute("SELECT metadata_location FROM iceberg_tables WHERE table_name = 'orders'").fetchone()
        metadata = json.loads(Path(location).read_text())
        snapshots = {snapshot["snapshot-id"]: snapshot for snapshot in metadata["snapshots"]}
        snapshot = snapshots[metadata["current-snapshot-id"]]
        while snapshot["summary"]["operation"] == "replace":
            snapshot = snapshots[snapshot["parent-snapshot-id"]]
        return str(snapshot["snapshot-id"])

    def events(self):
        """Call it only when idle: Airflow fails to list an event whose run has not started."""
        return self.api("/assets/events?order_by=timestamp&limit=100")["asset_events"]

    def runs(self):
        return self.api(DAG + "/dagRuns?order_by=id&limit=100")["dag_runs"]

    def is_idle(self):
        """Whether no event waits for a run, and every run has ended."""
        queued = self.api(f"/assets/{self.asset}/queuedEvents", may_be_missing=True).get("queued_events")
        return not queued and all(run["end_date"] for run in self.runs())

    def handled(self):
        """What the task returned in each run. All runs must succeed."""
        self.wait_for("the runs to end", self.is_idle)
        runs = self.runs()
        self.assertEqual({run["state"] for run in runs}, {"success"})
        path = DAG + "/dagRuns/{dag_run_id}/taskInstances/process/xcomEntries/return_value"
        return [self.api(path.format(**run))["value"] for run in runs]

    def api(self, path, method="GET", body=None, may_be_missing=False):
        with httpx.Client(base_url=self.url, timeout=PATIENCE_SECONDS, trust_env=False) as client:
            token = client.post("/auth/token", json={"username": "checker", "password": self.password}).json()["access_token"]
            answer = client.request(method, "/api/v2" + path, json=body, headers={"Authorization": "Bearer " + token})
        if not answer.is_success and not (may_be_missing and answer.status_code == 404):
            self.fail_with_logs(f"{path}: {answer.text}")
        return answer.json()

    def shell(self, command, status=0):
        result = subprocess.run(command, shell=True, cwd=self.folder, env=self.environment, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=PATIENCE_SECONDS)
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}")
        return result.stdout

    def start(self, command):
        """Runs a program in a process group of its own, until it is stopped or the test ends."""
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".log", delete=False) as log:
            process = subprocess.Popen("exec " + command, shell=True, cwd=self.folder, env=self.environment,
                                       stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        self.logs[process] = Path(log.name)
        self.addCleanup(self.kill, process)
        return process

    def stop(self, process):
        process.terminate()
        process.wait(PATIENCE_SECONDS)
        del self.logs[process]

    def kill(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def output(self, process):
        return self.logs[process].read_text()

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline or any(process.poll() is not None for process in self.logs):
                self.fail_with_logs(f"Waited in vain for {what}.")
            time.sleep(1)

    def fail_with_logs(self, message):
        reports = (f"{process.args} (status {process.poll()})\n{self.output(process)[-3000:]}" for process in self.logs)
        self.fail("\n".join((message, *reports)))


if __name__ == "__main__":
    unittest.main()
