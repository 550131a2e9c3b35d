"""Keeps a SQLite table equal to an Iceberg table. It needs only Python's standard library, with SQLite 3.35 or later.

Arguments: the database's file, and the name of the copy in it.
Standard input: the output of `snapfeed tail --rows --from-beginning --json TABLE`, for one table.
The table needs a unique key, and the feed needs rows.format=json, rows.partitions=1 and rows.on-schema=restate.
"""
import collections, json, signal, sqlite3, sys

OPERATIONS = {"t": "truncated", "r": "read", "c": "inserted", "u": "updated", "d": "deleted"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def stored(value):
    return json.dumps(value) if isinstance(value, (dict, list)) else value


def follow_schema(schema):
    """Goes by name. Where that would be wrong, as for a rename, rows.on-schema=restate sends all rows again."""
    wanted = [column["name"] for column in schema["columns"] if column["parent_id"] is None]
    present = [column for column, in db.execute("SELECT name FROM pragma_table_info(?) WHERE NOT pk", [name])]
    for column in present:
        if column not in wanted:
            db.execute(f"ALTER TABLE {table} DROP COLUMN {quoted(column)}")
    for column in wanted:
        if column not in present:
            db.execute(f"ALTER TABLE {table} ADD COLUMN {quoted(column)}")


def apply_change(key, change):
    if change["op"] == "t":
        db.execute(f"DELETE FROM {table}")
        return
    if key is None:
        sys.exit("The table has no key. Name its key columns in the setting rows.key.")
    key = json.dumps(key)
    if change["before"] is not None and not db.execute(f"DELETE FROM {table} WHERE _key = ?", [key]).rowcount:
        sys.exit(f"The copy lacks the row {key}. A copy must start with all rows, so rows.start cannot be `now`.")
    if change["after"] is not None:
        row = {"_key": key, **change["after"]}
        insert = f"INSERT OR IGNORE INTO {table} ({', '.join(map(quoted, row))}) VALUES ({', '.join('?' * len(row))})"
        if not db.execute(insert, [stored(value) for value in row.values()]).rowcount:
            sys.exit(f"Two rows have the key {key}. Name columns that are unique in the setting rows.key.")


def apply_commit(commit, changes):
    """The rows and the position change in one transaction, so neither a reader nor a restart sees half a commit."""
    with db:
        db.execute("BEGIN")
        if commit["schema"]:
            follow_schema(commit["schema"])
        for key, change in changes:
            apply_change(key, change)
        db.execute("REPLACE INTO snapfeed_progress VALUES (?, ?, ?)", [name, commit["sequence"], commit["position"]])
    if changes:
        counts = collections.Counter(change["op"] for _, change in changes)
        summary = ", ".join(word if op == "t" else f"{counts[op]} {word}" for op, word in OPERATIONS.items() if counts[op])
        print(f"#{commit['sequence']} {changes[-1][1]['source']['change'] or 'all rows'}: {summary}", flush=True)


def follow(lines, sequence, position):
    """Changes and row commits come from two topics, so either may arrive first, and then waits for the other."""
    changes, commits = collections.deque(), collections.deque()
    received = position
    for line in lines:
        record = json.loads(line)
        value = record["value"]
        if value is None:  # The tombstone that follows a delete
            continue
        if "op" not in value:
            if (value["sequence"], value["position"]) > (sequence, position):
                commits.append(value)
        elif value["source"]["position"] > position:
            received += 1
            if value["source"]["position"] != received:
                sys.exit(f"Change {received} is missing. Read one table from the beginning of its topic.")
            changes.append((record["key"], value))
        while commits and commits[0]["position"] <= received:
            commit = commits.popleft()
            apply_commit(commit, [changes.popleft() for _ in range(commit["position"] - position)])
            sequence, position = commit["sequence"], commit["position"]


if len(sys.argv) != 3:
    sys.exit(__doc__)
signal.signal(signal.SIGINT, signal.SIG_DFL)  # SQLite rolls an unfinished transaction back by itself.
file, name = sys.argv[1:]
table = quoted(name)
db = sqlite3.connect(file, isolation_level=None)
db.execute("PRAGMA journal_mode = WAL")  # Readers and the writer do not block each other.
db.execute(f"CREATE TABLE IF NOT EXISTS {table} (_key TEXT PRIMARY KEY)")
db.execute("CREATE TABLE IF NOT EXISTS snapfeed_progress (copy TEXT PRIMARY KEY, sequence, position)")
progress = db.execute("SELECT sequence, position FROM snapfeed_progress WHERE copy = ?", [name]).fetchone() or (0, 0)
print(f"The copy already has {progress[1]} changes.", flush=True)
follow(sys.stdin.buffer, *progress)
