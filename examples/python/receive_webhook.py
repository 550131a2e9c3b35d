"""Receives a webhook's calls, and starts a job once for each. It needs only Python's standard library.

Arguments: the address and the port to listen on, and a file in which to remember the calls.
The variable WEBHOOK_SECRET holds the value of the feed's setting webhook.NAME.secret.
"""
import base64, hmac, json, os, signal, sqlite3, sys, threading, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAX_BODY_BYTES = 1 << 20
MAX_AGE_SECONDS = 300


def start_job(trigger):
    """Your job goes here. Hand it to a scheduler and return, since the feed waits only 15 s for the answer.

    The feed calls again if this raises an exception, or if the process dies before it has remembered the call.
    """
    print(f"Job for {trigger['table']} #{trigger['sequence']}: {', '.join(trigger['changes'])}", flush=True)


def is_signed(headers, body):
    """Checks the signature of Standard Webhooks. An old call is refused, since somebody may have recorded it."""
    timestamp = headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or len(timestamp) > 12 or abs(time.time() - int(timestamp)) > MAX_AGE_SECONDS:
        return False
    content = f"{headers.get('webhook-id', '')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, content, "sha256"))
    return any(hmac.compare_digest(one.encode(), expected) for one in headers.get("webhook-signature", "").split())


def start_once(call_id, trigger):
    """The id is committed only after the job has started, so a crash cannot lose a job."""
    with lock, seen:
        if seen.execute("INSERT OR IGNORE INTO calls VALUES (?)", [call_id]).rowcount:
            start_job(trigger)
        else:
            print(f"Ignored a repeat of {call_id}", flush=True)


class Receiver(BaseHTTPRequestHandler):
    timeout = 15

    def do_POST(self):
        self.send_response(self.handle_call())
        self.end_headers()

    def handle_call(self):
        length = self.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            return 400
        body = self.rfile.read(int(length))
        if not is_signed(self.headers, body):
            print("Refused a call without a valid signature", flush=True)
            return 401
        trigger = json.loads(body)
        if trigger.get("test"):
            print("Received a test call", flush=True)
        else:
            start_once(self.headers["webhook-id"], trigger)
        return 204

    def log_request(self, *status):
        """Each call has been printed already."""


if len(sys.argv) != 4 or not os.environ.get("WEBHOOK_SECRET"):
    sys.exit(__doc__)
host, port, file = sys.argv[1:]
key = base64.b64decode(os.environ["WEBHOOK_SECRET"].strip().removeprefix("whsec_"), validate=True)
lock = threading.Lock()
seen = sqlite3.connect(file, check_same_thread=False)
seen.execute("CREATE TABLE IF NOT EXISTS calls (id TEXT PRIMARY KEY)")

server = ThreadingHTTPServer((host, int(port)), Receiver)
signal.signal(signal.SIGTERM, signal.default_int_handler)
print(f"Listening on {host}:{server.server_port}", flush=True)
try:
    server.serve_forever()
except KeyboardInterrupt:
    lock.acquire()  # Lets a job that is being started be remembered.
