"""Follows a page of docs/guides as a reader would. What follows a block's language says what to do with the block:

  ```sh                  Run it. It must end with status 0, or with N if it has status=N.
  ```sh retry            Run it again until it succeeds with the expected output, as a reader does after a moment.
  ```sh terminal=NAME    Start it in a terminal of its own, and leave it running.
  ```text                The output of the command above, or with terminal=NAME of that terminal, has these lines in a row.
                         … stands for any text in a line, or alone for any lines. The number of spaces does not count.
  ```LANGUAGE file=PATH  Save it.
  ```LANGUAGE not-run    Leave it out, since it needs the reader's own servers.
  <!-- ctrl-c NAME -->   Stop that terminal, where the text tells the reader to.

Nothing else is changed, except that each port in PORTS becomes a free one.
"""
import contextlib, os, re, signal, socket, subprocess, tempfile, time
from dataclasses import dataclass
from pathlib import Path

HOME = Path(os.environ["SNAPFEED_HOME"])
PAGES = HOME / "docs/guides"
PORTS = "8000", "8080", "8081", "9092"
PATIENCE_SECONDS = 120
ITEM = re.compile(r"(?ms)^## (?P<heading>[^\n]*)|^<!-- ctrl-c (?P<stop>[^\n]*) -->|^ *```(?P<info>[^\n]*)\n(?P<body>.*?)^ *```$")


@dataclass
class Step:
    heading: str
    kind: str
    options: dict
    body: str = ""
    expected: str = ""


def parse(page):
    steps, heading = [], ""
    for item in ITEM.finditer(page):
        if item["heading"]:
            heading = item["heading"]
        elif item["stop"]:
            steps += [Step(heading, "ctrl-c", {"terminal": name}) for name in item["stop"].split()]
        else:
            kind, *words = item["info"].split() or [""]
            options = dict(word.partition("=")[::2] for word in words)
            assert options.keys() <= {"status", "retry", "terminal", "file", "not-run"}, f"Unknown option in ```{item['info']}"
            if kind == "text" and not options:
                assert steps[-1].kind == "sh" and "not-run" not in steps[-1].options and not steps[-1].expected, (
                    f"No command gives this output:\n{item['body']}")
                steps[-1].expected = item["body"]
            else:
                steps.append(Step(heading, kind, options, item["body"]))
    return [step for step in steps if "not-run" not in step.options]


def shows(output, expected):
    pattern = "".join("(?:.*\n)*?" if line == "…" else ".+".join(map(re.escape, line.split("…"))) + "\n"
                      for line in squeezed(expected))
    return bool(re.search("(?m)^" + pattern, "".join(line + "\n" for line in squeezed(output))))


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


class Terminal:
    """A command and its children, in a process group of their own."""

    def __init__(self, command, folder, environment):
        self.command = command
        self.files = [tempfile.NamedTemporaryFile(prefix=f"snapfeed-{stream}-") for stream in ("stdout", "stderr")]
        # A job in the background of a script inherits an order to ignore Ctrl-C.
        self.process = subprocess.Popen(["bash", "-eo", "pipefail", "-c", command], cwd=folder, env=environment,
                                        stdin=subprocess.DEVNULL, stdout=self.files[0], stderr=self.files[1],
                                        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def output(self):
        """Standard error comes last, so that a note on progress cannot fall between the lines of a result."""
        return "".join(Path(file.name).read_text(errors="replace") for file in self.files)

    def assert_running(self):
        assert self.process.poll() is None, f"This ended early:\n{self}"

    def ctrl_c(self):
        self.assert_running()
        os.killpg(self.process.pid, signal.SIGINT)
        self.process.wait(PATIENCE_SECONDS)
        assert not re.search(r"Traceback|Exception| ERROR ", self.output()), f"This did not run and stop cleanly:\n{self}"

    def close(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        for file in self.files:
            file.close()

    def __str__(self):
        return f"$ {self.command}\n{self.output()[-4000:]}"


class Reader(contextlib.ExitStack):
    """Works in a scratch folder. When its `with` block ends, it does the steps that are left."""

    def __init__(self, name):
        super().__init__()
        with contextlib.ExitStack() as sockets:
            self.ports = {port: str(sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1])
                          for port in PORTS}
        self.steps = parse(re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: self.ports[port[0]], (PAGES / name).read_text()))
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="snapfeed-guide-")))
        for part in "snapfeed", "examples", "k8s":
            (self.folder / part).symlink_to(HOME / part)
        self.environment = {**{key: value for key, value in os.environ.items() if not key.startswith("SNAPFEED_")},
                            "SNAPFEED_BROKER_PORT": self.ports["9092"], "SNAPFEED_HTTP_PORT": self.ports["8080"],
                            "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g", "no_proxy": "127.0.0.1"}
        self.terminals = {}
        self.last_output = {}  # Of the terminals that have been stopped.
        self.push(self.finish)

    def follow(self, until=None):
        """Does the steps before the section whose heading starts with these words."""
        assert until is None or any(step.heading.startswith(until) for step in self.steps), f"No section {until} is left"
        while self.steps and not (until and self.steps[0].heading.startswith(until)):
            self.do(self.steps.pop(0))

    def do(self, step):
        name = step.options.get("terminal")
        if "file" in step.options:
            (self.folder / step.options["file"]).write_text(step.body)
        elif step.kind == "ctrl-c":
            self.terminals[name].ctrl_c()
            self.last_output[name] = self.terminals[name].output()
            self.terminals.pop(name).close()
        elif step.kind == "text":
            self.await_output(name, step.body)
        elif step.kind == "sh" and name:
            assert name not in self.terminals, f"The terminal {name} is in use"
            self.terminals[name] = Terminal(step.body, self.folder, self.environment)
            self.await_output(name, step.expected)
        else:
            assert step.kind == "sh", f"Say what to do with this block, or mark it not-run:\n{step.body}"
            self.run(step.body, step.expected, int(step.options.get("status", 0)), retry="retry" in step.options)

    def run(self, command, expected="", status=0, retry=False):
        """Returns all that the command printed."""
        for last_try in self.tries():
            with contextlib.closing(Terminal(command, self.folder, self.environment)) as terminal:
                ended = terminal.process.wait(PATIENCE_SECONDS)
                if ended == status and shows(terminal.output(), expected):
                    return terminal.output()
                assert retry and not last_try, f"Expected status {status} and:\n{expected}\nbut got status {ended} from:\n{terminal}"

    @contextlib.contextmanager
    def terminal(self, name, command):
        """Runs a command that is not on the page, for as long as the `with` block lasts."""
        self.terminals[name] = Terminal(command, self.folder, self.environment)
        yield self.terminals[name]
        self.terminals.pop(name).close()

    def await_output(self, name, expected):
        for last_try in self.tries():
            if shows(self.terminals[name].output(), expected):
                return
            assert not last_try, f"Expected:\n{expected}\nfrom:\n{self.terminals[name]}"

    def tries(self):
        """Yields whether the patience has run out. No terminal may end meanwhile."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            for terminal in self.terminals.values():
                terminal.assert_running()
            yield time.monotonic() > deadline
            time.sleep(0.3)

    def finish(self, failure, *details):
        try:
            if not failure:
                self.follow()
                assert not self.terminals, f"The guide leaves {', '.join(self.terminals)} running"
        finally:
            for terminal in self.terminals.values():
                terminal.close()
