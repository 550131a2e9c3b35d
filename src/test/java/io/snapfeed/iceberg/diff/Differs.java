package io.snapfeed.iceberg.diff;

import io.snapfeed.event.ContentFile;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.testing.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Runs the feed's diff on a table of Iceberg's library, on local disk. */
public final class Differs {
  public static final ReadResources ONE_THREAD =
      new ReadResources(task -> {}, task -> {}, 1, MemoryBudget.pool(), false);

  private static final Storage STORAGE = new Storage(Map.of(), List.of(), RequestMeter.NONE);

  private Differs() {}

  static ReadResources resources(boolean withStatistics) {
    return resources(MemoryBudget.pool(), withStatistics);
  }

  static ReadResources resources(MemoryPool memory, boolean withStatistics) {
    return new ReadResources(
        ForkJoinPool.commonPool(), ForkJoinPool.commonPool(), 2, memory, withStatistics);
  }

  static Map<FileDiff.Kind, List<ContentFile>> diff(
      Table table, Snapshot base, Snapshot target, ReadResources resources, int keysInMemory) {
    String location = Lake.metadataLocation(table);
    TableVersion version =
        new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool())
            .read(STORAGE.open(location), location);
    SnapshotPair listing =
        new SnapshotPair(
            base == null ? null : version.snapshots().get(base.snapshotId()).pointer(),
            version.snapshots().get(target.snapshotId()).pointer());
    Map<FileDiff.Kind, List<ContentFile>> files = new EnumMap<>(FileDiff.Kind.class);
    Stream.of(FileDiff.Kind.values()).forEach(kind -> files.put(kind, new ArrayList<>()));
    SnapshotDiffer differ =
        new SnapshotDiffer(resources, Path.of(System.getProperty("java.io.tmpdir")), keysInMemory);
    try (FileDiff diff =
        differ.diff(TableFiles.asWritten(STORAGE, location), new TableTypes(version), listing)) {
      diff.forEach((kind, file) -> files.get(kind).add(file));
    }
    return files;
  }

  static List<ContentFile> inventory(Table table, boolean withStatistics) {
    return diff(table, null, table.currentSnapshot(), resources(withStatistics), 1000)
        .get(FileDiff.Kind.ADDED);
  }
}
