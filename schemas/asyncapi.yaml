asyncapi: 3.0.0
info:
  title: snapfeed
  version: "1"
  description: >-
    The change feed for Apache Iceberg tables. The version is the records' format_version. Read every topic with
    isolation.level=read_committed, and ignore fields and types that you do not know. The setting topic.prefix
    replaces "snapfeed" in the topics' names. A route copies some tables' events and triggers to topics with the
    prefix snapfeed.route.NAME.
  license:
    name: Apache-2.0
defaultContentType: application/json

servers:
  embedded:
    host: localhost:9092
    protocol: kafka
    description: The broker that `snapfeed run` and `snapfeed demo` start when no Kafka is named.

channels:
  events:
    address: snapfeed.events
    description: >-
      Every change of every table, with its files. A table's records are on one partition, numbered from 1 without
      holes or repeats. The setting `format` chooses among the three messages, and may change at any record.
    messages:
      json: {$ref: "#/components/messages/eventAsJson"}
      singleObject: {$ref: "#/components/messages/eventAsSingleObject"}
      confluent: {$ref: "#/components/messages/eventForRegistry"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  status:
    address: snapfeed.status
    description: The latest health of each table, which tells a quiet table from a stuck one.
    messages:
      json: {$ref: "#/components/messages/status"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [compact]
  triggers:
    address: snapfeed.triggers
    description: >-
      One small record for each commit that changed a table's rows or schema, dropped it or repaired a gap. Start jobs
      from this topic.
    messages:
      json: {$ref: "#/components/messages/trigger"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  health:
    address: snapfeed.health
    description: The latest state of each table's data. A null value removes a table.
    messages:
      json: {$ref: "#/components/messages/health"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [compact]
  alerts:
    address: snapfeed.alerts
    description: One record when an alert fires for a table, and one when it resolves.
    messages:
      json: {$ref: "#/components/messages/alert"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  commits:
    address: snapfeed.commits
    description: One small record per event, without its files. The views write it.
    messages:
      json: {$ref: "#/components/messages/commit"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  tables:
    address: snapfeed.tables
    description: >-
      The latest state of each table. The views write it, at most `views.tables-interval` late. With `views.retention`
      set, a null value removes a table that was dropped longer ago than that.
    messages:
      json: {$ref: "#/components/messages/table"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [compact]
  rows:
    address: snapfeed.rows.{table}
    description: >-
      The row changes of one table that `rows.tables` selects, numbered from 1 by source.position. This describes
      rows.format=json; the other formats carry or name their own schema.
    parameters:
      table:
        description: >-
          The table's name. One that is no legal topic name, or that Kafka takes for another's, is respelled and ends
          in a hash. A row commit has the topic's whole name.
    messages:
      json: {$ref: "#/components/messages/rowChange"}
      tombstone: {$ref: "#/components/messages/rowTombstone"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  row-commits:
    address: snapfeed.row-commits
    description: One record for each commit whose row changes are all published, which tells when a copy is whole.
    messages:
      json: {$ref: "#/components/messages/rowCommit"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  row-status:
    address: snapfeed.row-status
    description: The latest health of each table's row changes. A null value removes a table.
    messages:
      json: {$ref: "#/components/messages/rowStatus"}
    bindings:
      kafka:
        topicConfiguration:
          cleanup.policy: [compact]

operations:
  publishEvents:
    action: send
    channel: {$ref: "#/channels/events"}
  publishStatus:
    action: send
    channel: {$ref: "#/channels/status"}
  publishTriggers:
    action: send
    channel: {$ref: "#/channels/triggers"}
  publishHealth:
    action: send
    channel: {$ref: "#/channels/health"}
  publishAlerts:
    action: send
    channel: {$ref: "#/channels/alerts"}
  publishCommits:
    action: send
    channel: {$ref: "#/channels/commits"}
  publishTables:
    action: send
    channel: {$ref: "#/channels/tables"}
  publishRows:
    action: send
    channel: {$ref: "#/channels/rows"}
  publishRowCommits:
    action: send
    channel: {$ref: "#/channels/row-commits"}
  publishRowStatus:
    action: send
    channel: {$ref: "#/channels/row-status"}

components:
  messages:
    eventAsJson:
      contentType: application/json
      headers: {$ref: "#/components/schemas/cloudEventsHeaders"}
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: events.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    eventAsSingleObject:
      summary: The bytes C3 01, the schema's CRC-64-AVRO fingerprint in little-endian order, and Avro's binary encoding.
      contentType: application/avro; framing=single-object
      headers: {$ref: "#/components/schemas/cloudEventsHeaders"}
      payload:
        schemaFormat: application/vnd.apache.avro+json;version=1.9.0
        schema: {$ref: events.avsc}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    eventForRegistry:
      summary: A zero byte, the schema's id in the registry in four big-endian bytes, and Avro's binary encoding.
      contentType: application/avro; framing=confluent
      headers: {$ref: "#/components/schemas/cloudEventsHeaders"}
      payload:
        schemaFormat: application/vnd.apache.avro+json;version=1.9.0
        schema: {$ref: events.avsc}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    status:
      contentType: application/json
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: status.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    trigger:
      contentType: application/json
      headers: {$ref: "#/components/schemas/noticeHeaders"}
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: triggers.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    health:
      contentType: application/json
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: health.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    alert:
      contentType: application/json
      headers: {$ref: "#/components/schemas/noticeHeaders"}
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: alerts.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    commit:
      contentType: application/json
      headers: {$ref: "#/components/schemas/cloudEventsHeaders"}
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: commits.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    table:
      contentType: application/json
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: tables.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    rowChange:
      contentType: application/json
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: rows.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByRow"}
    rowTombstone:
      summary: Follows each delete that has a key, with the same key.
      payload: {type: "null"}
      bindings: {$ref: "#/components/messageBindings/keyedByRow"}
    rowCommit:
      contentType: application/json
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: row-commits.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}
    rowStatus:
      contentType: application/json
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: row-status.schema.json}
      bindings: {$ref: "#/components/messageBindings/keyedByTable"}

  messageBindings:
    keyedByRow:
      kafka:
        key:
          type: [object, "null"]
          description: The columns of `rows.key`, or else the identifier fields, as JSON. Null without either, and in a t.
    keyedByTable:
      kafka:
        key:
          type: string
          description: The table's name, or the location of a table without a catalog, in UTF-8.

  schemas:
    noticeHeaders:
      description: CloudEvents 1.0 in binary mode, for a trigger or an alert.
      type: object
      required: [ce_specversion, ce_id, ce_source, ce_type, ce_time, ce_sequence, content-type]
      properties:
        ce_specversion: {type: string, const: "1.0"}
        ce_id: {type: string, pattern: "^(trigger|alert)-[1-9][0-9]*$", description: "A trigger's sequence, or an alert's at_ms."}
        ce_source: {type: string, format: uri-reference, description: "The table's name, percent-encoded where a URI needs it."}
        ce_type: {type: string, examples: [table.changed, alert.firing, alert.resolved]}
        ce_time: {type: string, format: date-time}
        ce_sequence: {type: string, pattern: "^[0-9]{20}$", description: "The number in ce_id, padded so that it sorts as text."}
        content-type: {type: string, const: application/json}
    cloudEventsHeaders:
      description: CloudEvents 1.0 in binary mode.
      type: object
      required: [ce_specversion, ce_id, ce_source, ce_type, ce_time, ce_sequence, content-type]
      properties:
        ce_specversion: {type: string, const: "1.0"}
        ce_id: {type: string, pattern: "^[1-9][0-9]*$", description: The record's sequence.}
        ce_source: {type: string, format: uri-reference, description: "The table's name, percent-encoded where a URI needs it."}
        ce_type: {type: string, description: The record's type.}
        ce_time: {type: string, format: date-time, description: When the table changed.}
        ce_sequence: {type: string, pattern: "^[0-9]{20}$", description: "The sequence, padded so that it sorts as text."}
        ce_ref: {type: string, description: The branch or tag that the record moves.}
        ce_change: {type: string, description: The record's change.}
        content-type: {type: string}
