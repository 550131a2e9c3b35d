package io.snapfeed.demo;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** The jobs that write {@code shop.clicks}, a table without a key that only grows. */
final class DemoClicks {
  static final String CHANNEL = "channel";

  private static final String DWELL = "dwell_ms";
  private static final String EXPERIMENT = "experiment_";

  static final Schema SCHEMA =
      new Schema(
          required(1, DemoFiles.ID, Types.LongType.get()),
          required(2, CHANNEL, Types.StringType.get()),
          optional(3, DWELL, Types.LongType.get()));

  private final DemoTable clicks;
  private final Random random;
  private long nextId = System.currentTimeMillis() * 1000;

  DemoClicks(Table table, Random random) {
    this.clicks = new DemoTable(new DemoFiles(table));
    this.random = random;
  }

  Table table() {
    return clicks.table();
  }

  void stream() {
    AppendFiles append = table().newAppend();
    for (String channel : random.nextBoolean() ? List.of("web") : List.of("web", "app")) {
      append.appendFile(
          clicks
              .files()
              .write(
                  Stream.generate(() -> newClick(channel))
                      .limit(20L + random.nextInt(200))
                      .toList()));
    }
    DemoTable.commit(append, "clickstream", "streaming");
  }

  void compact() {
    clicks.compact("web").ifPresent(same -> DemoTable.commit(same, "compact", "maintenance"));
  }

  /** Adds a column or drops it. No name is used twice, which a copy by name could not follow. */
  void startOrEndExperiment() {
    Optional<String> running =
        table().schema().columns().stream()
            .map(Types.NestedField::name)
            .filter(name -> name.startsWith(EXPERIMENT))
            .findFirst();
    UpdateSchema update = table().updateSchema();
    running.ifPresentOrElse(
        update::deleteColumn,
        () ->
            update.addColumn(
                EXPERIMENT + table().schemas().size(),
                Types.StringType.get(),
                "The variant that was shown"));
    update.commit();
  }

  private Record newClick(String channel) {
    Record row = GenericRecord.create(table().schema());
    row.setField(DemoFiles.ID, nextId++);
    row.setField(CHANNEL, channel);
    row.setField(DWELL, (long) random.nextInt(20_000));
    return row;
  }
}
