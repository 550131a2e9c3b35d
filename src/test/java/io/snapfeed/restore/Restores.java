package io.snapfeed.restore;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Ref;
import io.snapfeed.iceberg.catalog.library.NewCatalogEntry;
import io.snapfeed.iceberg.storage.SchemeFileIO;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.source.Damage;
import io.snapfeed.service.audit.RestoreWiring;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.rows.RowValues;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Restores points in the test's own process, as the command does, and reads the results. */
public final class Restores implements AutoCloseable {
  public static final Point LATEST = new Point.Latest(Ref.MAIN);

  private final Settings settings;
  private final SchemeFileIO io = new SchemeFileIO();

  /** Takes the properties of the catalog {@code lake}. */
  public Restores(Map<String, String> catalog) {
    Map<String, String> given = new HashMap<>();
    catalog.forEach((key, value) -> given.put("catalog.lake." + key, value));
    this.settings = AllSettings.load(Map.of(), null, Map.of(), given);
    io.initialize(catalog);
  }

  public static RestoreOptions inPlace(String... mappings) {
    return new RestoreOptions(PathMap.parse(List.of(mappings)), false, false, false, null, 4);
  }

  public static RestoreOptions copied(String... mappings) {
    return new RestoreOptions(PathMap.parse(List.of(mappings)), true, false, false, null, 4);
  }

  static RestoreOptions allowingMissing(RestoreOptions options) {
    return new RestoreOptions(options.map(), options.copyFiles(), true, false, null, 4);
  }

  /** All that a feed has published. */
  static MemoryTopic logOf(KafkaAccess kafka) {
    MemoryTopic topic = new MemoryTopic();
    TestKafka.stored(kafka).forEach(record -> topic.add(record.key(), List.of(record.value())));
    return topic;
  }

  /** Each table's last sequence. */
  static Map<String, Long> endsOf(KafkaAccess kafka) {
    return TestKafka.stored(kafka).stream()
        .collect(Collectors.groupingBy(ConsumerRecord::key, Collectors.counting()));
  }

  /** The history as the first release logged it, which is without hints. */
  static TableHistory withoutHints(MemoryTopic topic, String table) {
    RecordDecoder decoder = new AnyFormatDecoder();
    return new TableHistory(
        topic,
        table,
        value -> {
          FeedRecord record = decoder.decode(value);
          return new FeedRecord(
              record.table(),
              record.sequence(),
              record.previousHash(),
              record.envelope(),
              record.part(),
              record.details().withRestoreHints(null),
              record.overflow(),
              record.files(),
              record.tally());
        },
        Damage.REFUSED);
  }

  public Restorer restorer(RestoreOptions options, RestoreProgress progress) {
    return RestoreWiring.restorer(settings, "lake.db.any", options, Clock.systemUTC(), progress);
  }

  public RestoredTable restore(
      TableHistory history, Point point, Object to, RestoreOptions options) {
    try (Restorer restorer = restorer(options, RestoreProgress.NONE)) {
      return restore(restorer, history, point, to, Optional.empty());
    }
  }

  static RestoredTable restore(
      Restorer restorer,
      TableHistory history,
      Point point,
      Object to,
      Optional<NewCatalogEntry> entry) {
    Destination destination = restorer.destination(to.toString());
    return restorer.write(
        restorer.check(history, point, Optional.of(destination)), destination, entry);
  }

  NewCatalogEntry entry(String name) {
    return RestoreWiring.catalogEntry(settings, name);
  }

  /** The table as Iceberg's library opens it. */
  public Table open(RestoredTable restored) {
    return new BaseTable(new StaticTableOperations(restored.metadataLocation(), io), "restored");
  }

  /** Each row that Iceberg's reader gives, with how often it does. */
  static Map<Object, Long> rowsOf(Table table) {
    return counted(table.schema(), EngineScan.of(table, table.schema()));
  }

  static Map<Object, Long> counted(Schema schema, List<?> rows) {
    return rows.stream()
        .collect(
            Collectors.groupingBy(
                row -> RowValues.of(schema.asStruct(), row), Collectors.counting()));
  }

  @Override
  public void close() {
    io.close();
  }
}
