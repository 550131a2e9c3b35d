package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.avro.AvroFile;
import io.snapfeed.iceberg.diff.Differs;
import io.snapfeed.iceberg.diff.FileDiff;
import io.snapfeed.iceberg.diff.SnapshotDiffer;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.service.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;

/**
 * Reading one commit's files, from its metadata file on, with nothing cached but by the operating
 * system.
 */
final class DiffBenchmark implements Benchmarks.Benchmark {
  static final String TABLE = "large";
  static final int FILES = 200_000;

  private static final String MERGING = "merging";
  private static final int MERGED_MANIFESTS = 100;
  private static final Storage STORAGE = new Storage(Map.of(), List.of(), RequestMeter.NONE);

  @Override
  public void prepare() throws IOException {
    writeLargeTable();
    WideTable.once(
        MERGING,
        table -> {
          IntStream.range(0, MERGED_MANIFESTS - 1)
              .forEach(i -> WideTable.appendMany(table, i * 500, (i + 1) * 500));
          table.newAppend().appendFile(WideTable.file(table, FILES)).commit();
          assertThat(table.currentSnapshot().allManifests(table.io()))
              .hasSizeLessThan(MERGED_MANIFESTS / 2);
        });
  }

  /** Version 2 adds the files, and version 3 deletes ten of them from all over the table. */
  static void writeLargeTable() throws IOException {
    WideTable.once(
        TABLE,
        table -> {
          WideTable.appendMany(table, 0, FILES);
          DeleteFiles delete = table.newDelete();
          IntStream.range(0, 10)
              .forEach(
                  i -> delete.deleteFile(WideTable.file(table, i * FILES / 10 + FILES / 10 - 1)));
          delete.commit();
        });
  }

  @Override
  public List<String> heaps() {
    return List.of("4g");
  }

  @Override
  public void measure(String heap) throws Exception {
    ExecutorService helper = Executors.newSingleThreadExecutor();
    ExecutorService two = Executors.newFixedThreadPool(2);
    ReadResources twoCores = new ReadResources(helper, helper, 2, MemoryBudget.pool(), false);
    String added = WideTable.location(TABLE, 2);
    new Race()
        .add("snapfeed, one thread", () -> ours(added, Differs.ONE_THREAD))
        .add("snapfeed, two threads", () -> ours(added, twoCores))
        .add("only inflating, with the JDK", () -> inflate(added))
        .add("SnapshotChanges", () -> theirs(added, null))
        .add("SnapshotChanges, two threads", () -> theirs(added, two))
        .run("One commit of 200,000 files", 2, 9);
    for (var commit :
        List.of(
            Map.entry("Deleting 10 of 200,000 files", WideTable.location(TABLE, 3)),
            Map.entry(
                "An append that merges 100 manifests of 500 files",
                WideTable.location(MERGING, MERGED_MANIFESTS + 1)))) {
      new Race()
          .add("snapfeed, one thread", () -> ours(commit.getValue(), Differs.ONE_THREAD))
          .add("SnapshotChanges", () -> theirs(commit.getValue(), null))
          .run(commit.getKey(), 2, 5);
    }
  }

  private static String ours(String location, ReadResources resources) {
    TableVersion version =
        new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool())
            .read(STORAGE.open(location), location);
    SnapshotInfo head = version.head("main");
    SnapshotInfo parent = version.parentOf(head);
    Digest digest = new Digest();
    try (FileDiff diff =
        new SnapshotDiffer(resources, Benchmarks.FOLDER)
            .diff(
                TableFiles.asWritten(STORAGE, location),
                new TableTypes(version),
                new SnapshotPair(parent == null ? null : parent.pointer(), head.pointer()))) {
      diff.forEach((kind, file) -> digest.add(file.path(), kind == FileDiff.Kind.ADDED));
    }
    return digest.result();
  }

  private static String theirs(String location, ExecutorService executor) {
    return Peer.changes(location, new LocalFileIO(), executor, new Digest()).result();
  }

  private static Object inflate(String location) throws IOException, DataFormatException {
    Table table = Peer.load(location, new LocalFileIO());
    Inflater inflater = new Inflater(true);
    byte[] buffer = new byte[1 << 20];
    for (ManifestFile manifest : table.currentSnapshot().allManifests(table.io())) {
      try (InputStream in = STORAGE.open(manifest.path());
          AvroFile file = new AvroFile(in, MemoryBudget.pool().open())) {
        for (AvroFile.Block block = file.nextBlock(); block != null; block = file.nextBlock()) {
          inflater.reset();
          inflater.setInput(block.compressed().array());
          assertThat(inflater.inflate(buffer)).isBetween(1, buffer.length - 1);
        }
      }
    }
    inflater.end();
    return null;
  }
}
