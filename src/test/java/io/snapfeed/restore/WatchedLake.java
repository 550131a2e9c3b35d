package io.snapfeed.restore;

import io.snapfeed.event.Ref;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A lake on disk and a running feed, for the tests of one class. Each keeps to its own tables. */
final class WatchedLake implements AfterAllCallback {
  final Path folder = Scratch.folder("restore");
  final KafkaAccess kafka = TestKafka.newFeed();
  final Lake lake = Lake.onDisk(folder);
  final Restores restores = new Restores(lake.properties());
  final TestFeed feed;

  private int names;

  WatchedLake(String... settings) {
    feed =
        new TestFeed(
            kafka,
            lake,
            Stream.concat(Stream.of("tables=lake.db.*"), Stream.of(settings))
                .toArray(String[]::new));
  }

  /** Of {@link RowTable#ORDERS}, by region. */
  RowTable orders(int formatVersion) {
    return create(
        formatVersion,
        RowTable.ORDERS,
        PartitionSpec.builderFor(RowTable.ORDERS).identity("region").build());
  }

  RowTable create(int formatVersion, Schema schema, PartitionSpec spec) {
    return RowTable.create(lake, "db." + newName(), formatVersion, schema, spec);
  }

  String newName() {
    return "t" + ++names;
  }

  Path newFolder() {
    return folder.resolve("restored").resolve(newName());
  }

  /** Waits for the feed, and returns where the table's log ends. */
  Point.Sequence now(RowTable table) {
    String name = table.table().name();
    return new Point.Sequence(Ref.MAIN, feed.catchUp(name).records(name).size());
  }

  TableHistory history(RowTable table) {
    return history(table, /* hinted= */ true);
  }

  TableHistory history(RowTable table, boolean hinted) {
    String name = table.table().name();
    feed.catchUp(name);
    MemoryTopic log = Restores.logOf(kafka);
    return hinted ? log.history(name) : Restores.withoutHints(log, name);
  }

  /** The latest state, in a new folder. */
  RestoredTable restore(RowTable table, RestoreOptions options) {
    return restores.restore(history(table), Restores.LATEST, newFolder(), options);
  }

  /** Returns the table as the catalog loads it. */
  Table register(TableHistory history, Point point, RestoreOptions options) {
    String name = "audit." + newName();
    try (Restorer restorer = restores.restorer(options, RestoreProgress.NONE)) {
      Restores.restore(
          restorer, history, point, newFolder(), Optional.of(restores.entry("lake." + name)));
    }
    return lake.catalog().loadTable(TableIdentifier.parse(name));
  }

  Map<Object, Long> rowsOf(RestoredTable restored) {
    return Restores.rowsOf(restores.open(restored));
  }

  static List<Path> filesIn(Object folder) {
    try (Stream<Path> all = Files.walk(Path.of(folder.toString()))) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    feed.close();
    restores.close();
    lake.close();
    Scratch.delete(folder);
  }
}
