package io.snapfeed.cli.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.cli.output.WaitingNotes;
import io.snapfeed.codec.Json;
import io.snapfeed.rows.format.StoredJson;
import io.snapfeed.rows.stage.RowCommit;
import io.snapfeed.rows.stage.RowTail;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Prints row changes and row commits as they arrive. */
public final class RowPrinter implements RowTail.Listener {
  private final StoredJson decoder;
  private final Predicate<String> selected;
  private final boolean json;

  /** By topic, since a tombstone does not name its table. */
  private final Map<String, String> tables = new HashMap<>();

  private final WaitingNotes waitingNotes = new WaitingNotes();
  private boolean quiet;
  private long maxPerCommit = Long.MAX_VALUE;

  /** The table and the sequence of the last change, and how many changes in a row had them. */
  private String lastCommit = "";

  private long changesOfCommit;

  public RowPrinter(StoredJson decoder, Predicate<String> selected, boolean json) {
    this.decoder = decoder;
    this.selected = selected;
    this.json = json;
  }

  /** Prints only the changes, and does not say that it is waiting. */
  public RowPrinter quietly() {
    quiet = true;
    return this;
  }

  /** Prints only the first changes of each commit for people, and says if there are more. */
  public RowPrinter atMostPerCommit(int changes) {
    maxPerCommit = changes;
    return this;
  }

  @Override
  public boolean change(ConsumerRecord<byte[], byte[]> record) {
    byte[] value = record.value() == null ? null : decoder.of(record.value());
    JsonNode envelope =
        value == null || (json && tables.containsKey(record.topic()))
            ? null
            : ChangeLines.envelope(value);
    if (envelope != null) {
      tables.put(record.topic(), envelope.path("source").path("identifier").asText());
    }
    String table = tables.get(record.topic());
    if (table == null || !selected.test(table)) {
      return table == null;
    } else if (json) {
      printJson(record, record.key() == null ? null : decoder.of(record.key()), value);
    } else if (envelope != null) {
      printLine(table, envelope);
    }
    return true;
  }

  @Override
  public void commit(ConsumerRecord<byte[], byte[]> record, RowCommit commit) {
    if (quiet || !selected.test(commit.identifier())) {
      return;
    } else if (json) {
      printJson(record, Json.write(commit.identifier()), record.value());
    } else {
      Terminal.line(
          "%s is whole at #%d (event %d): %s"
              .formatted(
                  commit.identifier(),
                  commit.position(),
                  commit.sequence(),
                  ChangeLines.summary(commit.counts())));
    }
  }

  @Override
  public void afterBatch() {
    Terminal.flush();
  }

  @Override
  public void waiting(String why) {
    if (!quiet) {
      waitingNotes.say(why);
    }
  }

  private void printLine(String table, JsonNode envelope) {
    JsonNode source = envelope.path("source");
    String commit = table + " " + source.path("sequence");
    changesOfCommit = commit.equals(lastCommit) ? changesOfCommit + 1 : 1;
    lastCommit = commit;
    if (changesOfCommit <= maxPerCommit) {
      Terminal.line(
          "%s #%s  %s".formatted(table, source.path("position"), ChangeLines.of(envelope)));
    } else if (changesOfCommit - 1 == maxPerCommit) {
      Terminal.line(table + " ...  and more rows, which `snapfeed tail --rows` prints");
    }
  }

  /** Stored JSON is passed on as it is. A topic's name needs no escaping. */
  private static void printJson(
      ConsumerRecord<?, ?> record, byte @Nullable [] key, byte @Nullable [] value) {
    byte[] none = "null".getBytes(UTF_8);
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    line.writeBytes(
        ("{\"topic\":\"" + record.topic() + "\",\"partition\":" + record.partition() + ",\"key\":")
            .getBytes(UTF_8));
    line.writeBytes(requireNonNullElse(key, none));
    line.writeBytes(",\"value\":".getBytes(UTF_8));
    line.writeBytes(requireNonNullElse(value, none));
    line.write('}');
    Terminal.line(line.toByteArray());
  }
}
