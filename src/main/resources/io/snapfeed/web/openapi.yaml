# A reference to a file of schemas/ is resolved when the document is served, so what is served stands alone.
openapi: 3.1.0
info:
  title: snapfeed
  version: "1"
  description: >-
    The history of Apache Iceberg tables, from the feed's log. Everything under /api is read-only. A list is paged:
    pass `next_cursor` as `cursor` until it is null; a page may be short or even empty before that. Snapshot ids are
    decimal strings. Ignore fields and values that you do not know. A reader's token (`http.reader.NAME.token`) sees
    only its own tables. It gets status 403 for any other name, whether a table has it or not, and for the control
    routes. To it, a rename from another name is a discovery, and a rename to one is a drop.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: ..
security: [{}, {bearer: []}, {basic: []}]

paths:
  /api/tables:
    get:
      operationId: listTables
      summary: The tables, with their health, lag, last commit and the health of their data
      parameters:
        - name: search
          in: query
          description: Words that must all occur in the name, in any case. `*` and `?` are wildcards.
          schema: {type: string, maxLength: 256}
        - {name: health, in: query, schema: {$ref: "#/components/schemas/Health"}}
        - name: sort
          in: query
          description: >-
            The most urgent, largest or newest come first, and tables without the figure last; ties are by name. The
            orders from `data_changed` on go by `data_health`; `alerts` counts those that fire.
          schema:
            type: string
            enum: [name, health, lag, last_commit, size, data_changed, added_records, removed_records, removed_share,
                   small_files, delete_files_per_data_file, alerts]
            default: name
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page of tables., content: {application/json: {schema: {$ref: "#/components/schemas/TablePage"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}:
    get:
      operationId: getTable
      summary: One table's health, refs, totals and metadata
      parameters:
        - $ref: "#/components/parameters/table"
      responses:
        "200": {description: The table., content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/events:
    get:
      operationId: listEvents
      summary: A table's events, newest first
      parameters:
        - $ref: "#/components/parameters/table"
        - {name: ref, in: query, description: "Only this ref's events, and those of the whole table.", schema: {type: string}}
        - name: kind
          in: query
          description: >-
            `snapshots` is new snapshots and moves of refs, `metadata` is the rest, and `lineage` is each snapshot once.
            `graph` is `lineage` with the rollbacks and jumps of branches. Gaps are in all of them.
          schema: {type: string, enum: [all, snapshots, metadata, lineage, graph], default: all}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page of events., content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/events/{sequence}:
    get:
      operationId: getEvent
      summary: One event
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/event"
      responses:
        "200": {description: The event., content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/events/{sequence}/files:
    get:
      operationId: listEventFiles
      summary: The files that an event added, removed and updated
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/action"
        - $ref: "#/components/parameters/content"
        - $ref: "#/components/parameters/download"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of files, or all of them as a download.
          content:
            application/json: {schema: {$ref: "#/components/schemas/FilePage"}}
            application/jsonl: {schema: {$ref: "#/components/schemas/FileRow"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/events/{sequence}/point:
    get:
      operationId: getEventPoint
      summary: The point at which the log has the live files of an event's snapshot
      description: Status 409 says why it has none. Ask for the files by `ref` and `sequence`, or by `snapshot` if `ref` is null.
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/event"
      responses:
        "200": {description: The point., content: {application/json: {schema: {$ref: "#/components/schemas/Point"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/events/{sequence}/partitions:
    get:
      operationId: listEventPartitions
      summary: The partitions that an event changed
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/event"
      responses:
        "200": {description: "Up to 500 partitions, in the order of their values.", content: {application/json: {schema: {$ref: "#/components/schemas/EventPartitions"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/events/{sequence}/rows:
    get:
      operationId: listEventRows
      summary: The rows that an event changed, read from the table's data files
      description: >-
        The difference between the rows at the event's base snapshot and at its snapshot, without excluded columns and
        with masks applied. Status 409 says why there is none to show: the table is not in `rows.tables`, the event has
        `reset` or moves no files, a snapshot or the table is gone, or the files exceed `console.max-data-size`.
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page of changes., content: {application/json: {schema: {$ref: "#/components/schemas/RowPage"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/trend:
    get:
      operationId: getTrend
      summary: A ref's totals and schema at each snapshot that it stood at, newest first
      parameters:
        - $ref: "#/components/parameters/table"
        - {name: ref, in: query, schema: {type: string, default: main}}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/after"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page of points., content: {application/json: {schema: {$ref: "#/components/schemas/Trend"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/totals:
    get:
      operationId: getTotals
      summary: The totals that a ref had at a time, without a replay
      parameters:
        - $ref: "#/components/parameters/table"
        - {name: ref, in: query, schema: {type: string, default: main}}
        - {name: time, in: query, description: Now by default., schema: {$ref: "#/components/schemas/Time"}}
        - $ref: "#/components/parameters/after"
        - {name: cursor, in: query, description: Only sequences below this one., schema: {type: string}}
      responses:
        "200": {description: The totals., content: {application/json: {schema: {$ref: "#/components/schemas/HeldTotals"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/refs:
    get:
      operationId: listRefs
      summary: The branches and tags that a table has or had, the last to move first
      description: A later page may name a ref again, at an earlier event.
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: A page of refs., content: {application/json: {schema: {$ref: "#/components/schemas/RefPage"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/files:
    get:
      operationId: listLiveFiles
      summary: The live files at a point, replayed from the log
      description: >-
        The point is `snapshot` alone, or `ref` with at most one of `sequence` and `time`. Later pages show the state
        that the first did. A point that the log cannot answer for certain gets status 409, with the nearest that it can.
      parameters:
        - $ref: "#/components/parameters/table"
        - {name: ref, in: query, schema: {type: string, default: main}}
        - {name: snapshot, in: query, schema: {$ref: "#/components/schemas/Id"}}
        - {name: sequence, in: query, schema: {type: integer, minimum: 1}}
        - {name: time, in: query, schema: {$ref: "#/components/schemas/Time"}}
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/content"
        - $ref: "#/components/parameters/download"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of files by path, or all of them as a download.
          content:
            application/json: {schema: {$ref: "#/components/schemas/StatePage"}}
            application/jsonl: {schema: {$ref: "#/components/schemas/FileRow"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/diff:
    get:
      operationId: getDifference
      summary: The net difference between two points, replayed from the log
      description: Each point is named as for the live files. The first is required; the second is main now by default.
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/from_ref"
        - $ref: "#/components/parameters/from_snapshot"
        - $ref: "#/components/parameters/from_sequence"
        - $ref: "#/components/parameters/from_time"
        - $ref: "#/components/parameters/to_ref"
        - $ref: "#/components/parameters/to_snapshot"
        - $ref: "#/components/parameters/to_sequence"
        - $ref: "#/components/parameters/to_time"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/action"
        - $ref: "#/components/parameters/content"
        - $ref: "#/components/parameters/download"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of the removed, added and updated files in that order, or all of them as a download.
          content:
            application/json: {schema: {$ref: "#/components/schemas/DiffPage"}}
            application/jsonl: {schema: {$ref: "#/components/schemas/FileRow"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/diff/partitions:
    get:
      operationId: listChangedPartitions
      summary: The partitions that differ between two points
      description: They are in the order of their spec and their values.
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/from_ref"
        - $ref: "#/components/parameters/from_snapshot"
        - $ref: "#/components/parameters/from_sequence"
        - $ref: "#/components/parameters/from_time"
        - $ref: "#/components/parameters/to_ref"
        - $ref: "#/components/parameters/to_snapshot"
        - $ref: "#/components/parameters/to_sequence"
        - $ref: "#/components/parameters/to_time"
        - $ref: "#/components/parameters/download"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of partitions, or all of them as a download.
          content:
            application/json: {schema: {$ref: "#/components/schemas/PartitionPage"}}
            application/jsonl: {schema: {$ref: "events.schema.json#/definitions/PartitionChange"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/tables/{table}/diff/columns:
    get:
      operationId: listChangedColumns
      summary: The columns that differ between two points
      description: They are matched by id, or by name if the points are of two tables.
      parameters:
        - $ref: "#/components/parameters/table"
        - $ref: "#/components/parameters/from_ref"
        - $ref: "#/components/parameters/from_snapshot"
        - $ref: "#/components/parameters/from_sequence"
        - $ref: "#/components/parameters/from_time"
        - $ref: "#/components/parameters/to_ref"
        - $ref: "#/components/parameters/to_snapshot"
        - $ref: "#/components/parameters/to_sequence"
        - $ref: "#/components/parameters/to_time"
        - $ref: "#/components/parameters/download"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of columns, or all of them as a download.
          content:
            application/json: {schema: {$ref: "#/components/schemas/ColumnPage"}}
            application/jsonl: {schema: {$ref: "events.schema.json#/definitions/ColumnChange"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/stream:
    get:
      operationId: streamEvents
      summary: Events as they happen
      description: >-
        Server-sent events, from the time of connecting. The data of a `message` is an Event. An `end` holds an Error
        and closes the stream when events would be missed, or at a break in a table's chain.
        For delivery exactly once, read Kafka.
      parameters:
        - {name: table, in: query, description: Only this table's events. It need not exist yet., schema: {type: string}}
      responses:
        "200": {description: The stream., content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/openapi.json:
    get:
      operationId: getOpenApi
      summary: This document
      responses:
        "200": {description: The document., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}

  /control/wake:
    post:
      operationId: wakeTable
      summary: Poll a table now
      description: Only a hint. A false, repeated or lost one changes nothing but latency.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf: [{required: [table]}, {required: [location]}]
              properties:
                table: {type: string, maxLength: 4096}
                location: {description: Any file under the table., type: string, maxLength: 4096}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}

  /control/pause:
    post:
      operationId: pauseTable
      summary: Stop publishing a table until it is resumed
      requestBody: {$ref: "#/components/requestBodies/Table"}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}

  /control/resume:
    post:
      operationId: resumeTable
      summary: Continue a paused table where it stopped
      requestBody: {$ref: "#/components/requestBodies/Table"}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}

  /control/baseline:
    post:
      operationId: requestBaseline
      summary: Publish a table's whole inventory again
      requestBody: {$ref: "#/components/requestBodies/Table"}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: getLiveness
      summary: Whether the process answers, whatever Kafka and the catalogs do
      security: []
      responses:
        "200": {description: It does., content: {text/plain: {schema: {type: string}}}}

  /readyz:
    get:
      operationId: getReadiness
      summary: Whether the instance is doing its work
      security: []
      responses:
        "200": {description: It is., content: {text/plain: {schema: {type: string}}}}
        "503": {description: "Why not, one reason a line. Where there are readers, the reasons need `http.token`.", content: {text/plain: {schema: {type: string}}}}

  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics in Prometheus's text format
      description: Where there are readers, the series with a `table` label need `http.token`.
      security: []
      responses:
        "200": {description: The metrics., content: {text/plain: {schema: {type: string}}}}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The setting `http.token`, where it is set, or a reader's token."}
    basic: {type: http, scheme: basic, description: The same token as the password of any user.}

  parameters:
    table: {name: table, in: path, required: true, description: "The name, percent-encoded: a `/` in it is `%2F`.", schema: {type: string}}
    event: {name: sequence, in: path, required: true, description: The sequence of any of the event's parts., schema: {type: integer, minimum: 1}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: "The `next_cursor` of the page before, with the same other parameters.", schema: {type: string}}
    from: {name: from, in: query, description: "The earliest `changed_at_ms`, included.", schema: {$ref: "#/components/schemas/Time"}}
    to: {name: to, in: query, description: "The latest `changed_at_ms`, included.", schema: {$ref: "#/components/schemas/Time"}}
    after: {name: after, in: query, description: Only sequences above this one., schema: {type: integer, minimum: 0}}
    download: {name: download, in: query, description: "The whole list in this format, in place of a page.", schema: {type: string, enum: [csv, jsonl]}}
    name: {name: name, in: query, description: "The name of the download's file, without its ending.", schema: {type: string}}
    search:
      name: search
      in: query
      description: Words that must all occur in the file's path or partition, in any case. `*` and `?` are wildcards.
      schema: {type: string, maxLength: 256}
    action: {name: action, in: query, schema: {type: string, enum: [added, removed, updated]}}
    content: {name: content, in: query, schema: {type: string, enum: [data, position_deletes, equality_deletes]}}
    from_ref: {name: from_ref, in: query, schema: {type: string}}
    from_snapshot: {name: from_snapshot, in: query, schema: {$ref: "#/components/schemas/Id"}}
    from_sequence: {name: from_sequence, in: query, schema: {type: integer, minimum: 1}}
    from_time: {name: from_time, in: query, schema: {$ref: "#/components/schemas/Time"}}
    to_ref: {name: to_ref, in: query, schema: {type: string}}
    to_snapshot: {name: to_snapshot, in: query, schema: {$ref: "#/components/schemas/Id"}}
    to_sequence: {name: to_sequence, in: query, schema: {type: integer, minimum: 1}}
    to_time: {name: to_time, in: query, schema: {$ref: "#/components/schemas/Time"}}

  requestBodies:
    Table:
      required: true
      content:
        application/json:
          schema: {type: object, required: [table], properties: {table: {type: string, maxLength: 4096}}}

  responses:
    Accepted:
      description: Kafka has the request, and the table's owner will act on it.
      content:
        application/json:
          schema:
            type: object
            required: [action, target]
            properties: {action: {type: string}, target: {type: string}}
    Error:
      description: >-
        400 a wrong parameter; 401 and 403 not allowed; 404 no such table or event; 409 the log or the table cannot answer;
        413 too large a body; 429 and 503 try again; 500 the log is corrupt.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {description: The cause and the remedy., type: string}
        nearest:
          description: Where a point was refused, the nearest points that the log can answer for, oldest first.
          type: array
          items:
            type: object
            required: [parameters, changed_at_ms]
            properties:
              parameters: {description: They name this point in place of the refused one., type: object, additionalProperties: {type: string}}
              changed_at_ms: {type: integer}
    Id: {description: A snapshot id., type: string, pattern: "^-?[0-9]+$"}
    Time: {description: "ISO 8601 with an offset, or milliseconds since 1970. It is compared with the writer's clock.", type: string}
    NextCursor: {description: Null on the last page., type: [string, "null"]}
    Notices: {description: "Why the answer may be incomplete, such as views that are still loading.", type: array, items: {type: string}}
    Lag: {description: How old a change that is not published yet can be., type: [integer, "null"]}
    Health:
      description: The state in the status topic, or `stale` if the table's owner has stopped reporting. A dropped table is `absent`.
      type: string
      examples: [failing, stale, catching_up, paused, ok, absent, unwatched, unknown]

    TablePage:
      type: object
      required: [tables, next_cursor, total, health_counts, notices]
      properties:
        tables: {type: array, items: {$ref: "#/components/schemas/TableRow"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        total: {description: The tables on all pages., type: integer}
        health_counts: {description: "The tables that match the search, by health.", type: object, additionalProperties: {type: integer}}
        notices: {$ref: "#/components/schemas/Notices"}
    TableRow:
      type: object
      required: [table, health, lag_ms, error, lifecycle, sequence, totals, last_commit, incomplete, data_health]
      properties:
        table: {type: string}
        health: {$ref: "#/components/schemas/Health"}
        lag_ms: {$ref: "#/components/schemas/Lag"}
        error: {description: Why the last attempt failed. A reader is told only that it did., type: [string, "null"]}
        lifecycle: {description: Null while the views do not have the table., type: [string, "null"], examples: [live, dropped, unwatched]}
        sequence: {description: The last record that the views account for., type: integer}
        totals: {anyOf: [{type: "null"}, {$ref: "commits.schema.json#/definitions/Totals"}]}
        last_commit: {anyOf: [{type: "null"}, {$ref: "tables.schema.json#/definitions/LastCommit"}]}
        incomplete: {description: Whether records were missing or broken since the table's last baseline., type: boolean}
        data_health: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/DataHealth"}]}
    # It also has every field of health.schema.json.
    DataHealth:
      description: >-
        The table's record of the health topic: the state of its data, as of a whole commit. It needs no views. There is
        none for a dropped table, or where the topic is missing or may not be read.
      type: object
      required: [behind, published_sequence]
      properties:
        behind:
          description: >-
            Whether `published_sequence` is above `sequence`, so that the figures may be out of date. It is so for a
            moment at each commit.
          type: boolean
        published_sequence: {description: "The table's last record, according to its status. Null without a status.", type: [integer, "null"]}
    Table:
      type: object
      required: [table, health, lag_ms, status, state, data_health, names, renamed_to, views, notices]
      properties:
        table: {type: string}
        health: {$ref: "#/components/schemas/Health"}
        lag_ms: {$ref: "#/components/schemas/Lag"}
        status: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/TableStatus"}]}
        state: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/TableState"}]}
        data_health: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/DataHealth"}]}
        names:
          description: The table's name, and then those that it had before, newest first. Empty while `state` is null.
          type: array
          items: {$ref: "#/components/schemas/Name"}
        renamed_to:
          description: Where the last table that was renamed away from this name went. It may be an earlier table.
          anyOf: [{type: "null"}, {$ref: "#/components/schemas/RenamedTo"}]
        views:
          description: Whether this instance has the table's history. While its views are `starting`, `state` is null; ask again.
          type: string
          examples: [running, starting, "off"]
        notices: {$ref: "#/components/schemas/Notices"}
    Name:
      description: >-
        The table's records under one name. To list them, ask for that name's events or trend with `after` one below
        `first_sequence`, and `cursor` one above `dropped_sequence`.
      type: object
      required: [table, first_sequence, dropped_sequence, cut]
      properties:
        table: {type: string}
        first_sequence: {description: 0 if the views have not seen the discovery., type: integer}
        dropped_sequence: {description: The drop that ends them. Null for the present name., type: [integer, "null"]}
        cut: {$ref: "#/components/schemas/Cut"}
    RenamedTo:
      type: object
      required: [table, sequence, dropped_sequence]
      properties:
        table: {description: The new name., type: string}
        sequence: {description: The discovery under the new name., type: integer}
        dropped_sequence: {description: The drop under the old one., type: integer}
    Cut:
      description: The newest event that `views.retention` has removed, with all before it. Null if it has removed none.
      type: [object, "null"]
      required: [sequence, observed_at_ms]
      properties:
        sequence: {type: integer}
        observed_at_ms: {description: When the feed saw it. Null if the views no longer know., type: [integer, "null"]}

    EventPage:
      type: object
      required: [events, next_cursor, cut]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        cut: {$ref: "#/components/schemas/Cut"}
    # It also has every field of a Commit.
    Event:
      description: >-
        An event's record of the commits topic, with its details. `partitions` holds only the first three, and `totals`
        is filled in wherever the log has counted the snapshot.
      type: object
      required: [partition_count, ref_retention, snapshot, fate, attribution, schema_change, changes, gap, snapshot_ids,
                 snapshot_id_count, missing_records, truncated, renamed_from, renamed_to, doubtful, introduces_snapshot,
                 first_seen, existed_at_ms]
      properties:
        partition_count: {description: "The partitions that the event lists, up to 500.", type: integer}
        ref_retention: {anyOf: [{type: "null"}, {$ref: "events.schema.json#/definitions/Retention"}]}
        snapshot: {anyOf: [{type: "null"}, {$ref: "events.schema.json#/definitions/Snapshot"}]}
        fate: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/Fate"}]}
        attribution: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/Attribution"}]}
        schema_change: {anyOf: [{type: "null"}, {$ref: "#/components/schemas/SchemaChange"}]}
        changes: {anyOf: [{type: "null"}, {$ref: "events.schema.json#/definitions/MetadataChanges"}]}
        gap: {anyOf: [{type: "null"}, {$ref: "events.schema.json#/definitions/Gap"}]}
        snapshot_ids: {description: The first 100 that expired or that a gap misses., type: array, items: {$ref: "#/components/schemas/Id"}}
        snapshot_id_count: {type: integer}
        missing_records: {description: Records directly before this event that the views could not read., type: integer}
        truncated: {description: The summary and the lists of changes are left out for their size., type: boolean}
        renamed_from:
          description: In the discovery of a renamed table, its earlier name and the drop there.
          type: [object, "null"]
          required: [table, sequence]
          properties: {table: {type: string}, sequence: {type: integer}}
        renamed_to:
          description: In a drop that turned out to be a rename.
          anyOf: [{type: "null"}, {$ref: "#/components/schemas/RenamedTo"}]
        doubtful:
          description: The table's chain is broken here, so this may not be what the feed wrote. Its files are refused.
          type: boolean
        introduces_snapshot: {description: No earlier event describes its snapshot., type: boolean}
        first_seen:
          description: >-
            The table or ref came to be before the feed found the table, or inside a gap. It existed by `changed_at_ms`,
            and may be much older.
          type: boolean
        existed_at_ms:
          description: >-
            In a drop, when the feed saw the event before. The drop happened between this time and `observed_at_ms`.
            Null if the views no longer hold that event.
          type: [integer, "null"]
    Fate:
      description: What has become of the event's snapshot since.
      type: object
      required: [standing, expired, expired_at_ms, published_as_snapshot_id]
      properties:
        standing: {type: string, examples: [committed, staged, rolled_back, unknown]}
        expired: {description: It has left the table's metadata., type: boolean}
        expired_at_ms: {type: [integer, "null"]}
        published_as_snapshot_id: {description: The snapshot that a cherry-pick made of it., type: [string, "null"]}
    Attribution:
      description: Who wrote the snapshot, as its summary claims.
      type: object
      required: [engine, engine_version, job_id, job_name, user, links]
      properties:
        engine: {type: [string, "null"]}
        engine_version: {type: [string, "null"]}
        job_id: {type: [string, "null"]}
        job_name: {type: [string, "null"]}
        user: {type: [string, "null"]}
        links:
          description: One for each `console.job-link.*` pattern whose keys are in the summary.
          type: array
          items: {type: object, required: [name, url], properties: {name: {type: string}, url: {type: string}}}
    SchemaChange:
      description: How the snapshot's schema differs from that of the snapshot before it.
      type: object
      required: [from_schema_id, to_schema_id, known, columns]
      properties:
        from_schema_id: {type: integer}
        to_schema_id: {type: integer}
        known: {description: "False if the views lack one of the schemas, so that `columns` is empty.", type: boolean}
        columns: {type: array, items: {$ref: "events.schema.json#/definitions/ColumnChange"}}

    Trend:
      type: object
      required: [ref, points, next_cursor, cut]
      properties:
        ref: {type: string}
        points: {type: array, items: {$ref: "#/components/schemas/TrendPoint"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        cut: {$ref: "#/components/schemas/Cut"}
    HeldTotals:
      type: object
      required: [point, doubt]
      properties:
        point:
          description: The ref's last event by that time, or the table's drop. Null if there is none, or if it is not certain.
          anyOf: [{type: "null"}, {$ref: "#/components/schemas/TrendPoint"}]
        doubt:
          description: >-
            The time lies in a `gap`, the table was `unwatched` then, or the time is `too_old` for one request to search.
            With `drop` there is a point, but the table may have been dropped already.
          type: [string, "null"]
          examples: [gap, unwatched, too_old, drop]
    RefPage:
      type: object
      required: [refs, next_cursor]
      properties:
        refs:
          type: array
          items:
            type: object
            required: [name, type, sequence]
            properties:
              name: {type: string}
              type: {type: string, examples: [branch, tag]}
              sequence: {description: The last event that gave the ref a snapshot., type: integer}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    TrendPoint:
      type: object
      required: [sequence, changed_at_ms, snapshot_id, change, schema_id, totals, doubtful]
      properties:
        sequence: {type: integer}
        changed_at_ms: {type: integer}
        snapshot_id: {description: Null where the ref was removed., type: [string, "null"]}
        change: {type: [string, "null"]}
        schema_id: {type: [integer, "null"]}
        totals: {anyOf: [{type: "null"}, {$ref: "commits.schema.json#/definitions/Totals"}]}
        doubtful: {description: "Whether the table's chain is broken here. Then `totals` is null.", type: boolean}
    EventPartitions:
      type: object
      required: [entries, truncated]
      properties:
        entries: {type: array, items: {$ref: "events.schema.json#/definitions/PartitionChange"}}
        truncated: {description: Whether the event touched more., type: boolean}
        uncounted_files:
          description: Present only if the rows of so many of the event's files are unknown. The sums of rows leave them out.
          type: integer

    FileRow:
      description: A file whose `record_count` is negative has an unknown number of rows.
      type: object
      required: [action, file]
      properties:
        action: {type: string, examples: [live, added, removed, updated]}
        file: {$ref: "events.schema.json#/definitions/ContentFile"}
    FilePage:
      type: object
      required: [files, next_cursor, total]
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/FileRow"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        total: {description: "The files on all pages. With a search or a filter, only the first page has it.", type: [integer, "null"]}
    RowPage:
      type: object
      required: [schema_id, columns, offset, rows, counts, next_cursor]
      properties:
        schema_id: {description: "The schema that the rows are shown in: the later of the two snapshots' own.", type: integer}
        columns: {type: array, items: {$ref: "#/components/schemas/RowColumn"}}
        offset: {description: How many changes come before this page., type: integer}
        rows: {type: array, items: {$ref: "#/components/schemas/ChangedRow"}}
        counts:
          description: "The changes of all pages, by op. Null if more than 100,000 follow this page."
          type: [object, "null"]
          required: [c, u, d]
          properties: {c: {type: integer}, u: {type: integer}, d: {type: integer}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    RowColumn:
      type: object
      required: [name, type, key, masked]
      properties:
        name: {type: string}
        type: {description: "Its type in the table, whether it is masked or not.", type: string}
        key: {description: "Whether it is, or holds, a part of the key.", type: boolean}
        masked: {description: "Whether its values, or some inside them, are keyed hashes.", type: boolean}
    ChangedRow:
      type: object
      required: [op, before, after, changed]
      properties:
        op: {description: "Created, updated or deleted.", type: string, examples: [c, u, d]}
        before: {description: One cell for each column; null for a new row., type: [array, "null"], items: {$ref: "#/components/schemas/Cell"}}
        after: {description: Null for a deleted row., type: [array, "null"], items: {$ref: "#/components/schemas/Cell"}}
        changed: {description: "In an update, the indexes of the cells that differ, also beyond a cut.", type: array, items: {type: integer}}
    Cell:
      description: Null for a null value.
      type: [object, "null"]
      required: [text]
      properties:
        text: {description: "The value as text, also for a number. A nested value is JSON.", type: string, maxLength: 1000}
        omitted: {description: "How many more characters the value has, if it is cut.", type: integer}
    Point:
      description: What a point turned out to be.
      type: object
      required: [ref, snapshot_id, sequence, changed_at_ms, table_uuid, metadata_location, schema, notes]
      properties:
        ref: {description: Null for a snapshot that was asked for by id., type: [string, "null"]}
        snapshot_id: {description: Null for a table without data., type: [string, "null"]}
        sequence: {description: The last record that counts., type: integer}
        changed_at_ms: {type: integer}
        table_uuid: {description: Points with different UUIDs are of two tables., type: [string, "null"]}
        metadata_location: {type: string}
        schema: {anyOf: [{type: "null"}, {$ref: "events.schema.json#/definitions/TableSchema"}]}
        notes: {description: What a careful reader should know about the answer., type: array, items: {type: string}}
    StatePage:
      type: object
      required: [at, totals, files, next_cursor, total]
      properties:
        at: {$ref: "#/components/schemas/Point"}
        totals: {$ref: "commits.schema.json#/definitions/Totals"}
        files: {type: array, items: {$ref: "#/components/schemas/FileRow"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        total: {description: The files on all pages., type: integer}
    DiffPage:
      type: object
      required: [from, to, counts, columns, partitions, partition_count, next_partitions_cursor, files, next_cursor, total]
      properties:
        from: {$ref: "#/components/schemas/Point"}
        to: {$ref: "#/components/schemas/Point"}
        counts: {$ref: "commits.schema.json#/definitions/Counts"}
        columns: {type: array, items: {$ref: "events.schema.json#/definitions/ColumnChange"}}
        partitions: {$ref: "events.schema.json#/definitions/Partitions"}
        partition_count: {description: "The partitions that differ. `partitions` holds the first 500.", type: integer}
        next_partitions_cursor: {description: "The `cursor` at which `/diff/partitions` has the others.", type: [string, "null"]}
        files: {type: array, items: {$ref: "#/components/schemas/FileRow"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        total: {description: The files on all pages., type: integer}
    PartitionPage:
      type: object
      required: [partitions, next_cursor, total]
      properties:
        partitions: {type: array, items: {$ref: "events.schema.json#/definitions/PartitionChange"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        total: {description: The partitions on all pages., type: integer}
    ColumnPage:
      type: object
      required: [columns, next_cursor, total]
      properties:
        columns: {type: array, items: {$ref: "events.schema.json#/definitions/ColumnChange"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
        total: {description: The columns on all pages., type: integer}
