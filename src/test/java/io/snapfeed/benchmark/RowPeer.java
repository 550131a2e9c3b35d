package io.snapfeed.benchmark;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.snapfeed.iceberg.storage.LocalFileIO;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What a user of Iceberg's generic reader and Jackson would write, for tables of orders. */
final class RowPeer {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int ROWS_PER_TRANSACTION = 50_000;

  private interface Fields {
    void write(JsonGenerator json) throws IOException;
  }

  private RowPeer() {}

  /** Reads every column of a version's rows once, on one thread. */
  static RowDigest scan(String name, int version) throws IOException {
    RowDigest digest = RowDigest.EMPTY;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(load(name, version)).build()) {
      for (Record row : rows) {
        digest = digest.plus(RowDigest.of(row.get(0, Long.class), row.get(1, Integer.class)));
      }
    }
    return digest;
  }

  /** Sends each of a version's rows as a create, with the same key and envelope as the feed's. */
  static void publish(
      String name, int version, KafkaProducer<byte[], byte[]> producer, String topic)
      throws IOException {
    Table table = load(name, version);
    long position = 0;
    producer.beginTransaction();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        byte[] key = object(json -> json.writeNumberField("id", row.get(0, Long.class)));
        var unused =
            producer.send(new ProducerRecord<>(topic, key, create(row, table, ++position)));
        if (position % ROWS_PER_TRANSACTION == 0) {
          producer.commitTransaction();
          producer.beginTransaction();
        }
      }
    }
    producer.commitTransaction();
  }

  static byte[] json(Record row) {
    return object(json -> writeColumns(row, json));
  }

  private static Table load(String name, int version) {
    return Peer.load(WideTable.location(name, version), new LocalFileIO());
  }

  private static byte[] create(Record row, Table table, long position) {
    Snapshot snapshot = table.currentSnapshot();
    return object(
        json -> {
          json.writeStringField("op", "c");
          json.writeNullField("before");
          json.writeObjectFieldStart("after");
          writeColumns(row, json);
          json.writeEndObject();
          json.writeNumberField("ts_ms", System.currentTimeMillis());
          json.writeObjectFieldStart("source");
          json.writeStringField("connector", "peer");
          json.writeStringField("db", "lake");
          json.writeStringField("schema", "db");
          json.writeStringField("table", table.name());
          json.writeStringField("identifier", "lake.db." + table.name());
          json.writeStringField("snapshot_id", Long.toString(snapshot.snapshotId()));
          json.writeNumberField("sequence", snapshot.sequenceNumber());
          json.writeNumberField("schema_id", snapshot.schemaId());
          json.writeStringField("change", snapshot.operation());
          json.writeNumberField("ts_ms", snapshot.timestampMillis());
          json.writeNumberField("position", position);
          json.writeEndObject();
        });
  }

  private static void writeColumns(Record row, JsonGenerator json) throws IOException {
    for (int i = 0; i < row.size(); i++) {
      json.writeFieldName(Orders.SCHEMA.columns().get(i).name());
      Object value = row.get(i);
      if (value instanceof BigDecimal decimal) {
        json.writeString(decimal.toPlainString());
      } else if (value instanceof OffsetDateTime time) {
        json.writeString(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time));
      } else if (value instanceof LocalDate date) {
        json.writeString(date.toString());
      } else {
        json.writeObject(value);
      }
    }
  }

  private static byte[] object(Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
