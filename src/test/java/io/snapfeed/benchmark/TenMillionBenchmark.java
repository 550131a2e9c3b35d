package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Counts;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Commits of a million files and of ten million, in a small heap: an append, and then a commit that
 * rewrites every manifest, so that the two sides must be matched. The files have no statistics.
 */
final class TenMillionBenchmark implements Benchmarks.Benchmark {
  private static final int MANIFEST_FILES = 100_000;
  private static final List<Integer> SIZES = List.of(1_000_000, 10_000_000);

  /** Of so many files the rewrite replaces one, and updates another. */
  private static final int CHANGED_EVERY = 1000;

  @Override
  public void prepare() throws IOException {
    for (int size : SIZES) {
      WideTable.once(
          name(size),
          table -> {
            AppendFiles append = table.newFastAppend();
            manifests(table, size, (writer, number) -> writer.add(file(table, number)))
                .forEach(append::appendManifest);
            append.commit();
            Snapshot first = table.currentSnapshot();
            RewriteManifests rewrite = table.rewriteManifests();
            first.dataManifests(table.io()).forEach(rewrite::deleteManifest);
            manifests(
                    table,
                    size,
                    (writer, number) ->
                        writer.existing(
                            file(table, number % CHANGED_EVERY == 0 ? size + number : number),
                            first.snapshotId(),
                            number % CHANGED_EVERY == 1 ? 0 : first.sequenceNumber(),
                            Long.valueOf(first.sequenceNumber())))
                .forEach(rewrite::addManifest);
            rewrite.commit();
          });
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("256m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed()) {
      List<Integer> sizes = List.of(SIZES.get(0), SIZES.get(0), SIZES.get(1));
      IntStream.range(0, sizes.size())
          .forEach(i -> bed.create("t" + i, WideTable.location(name(sizes.get(i)), 1)));
      Feed feed = bed.start(Duration.ofHours(1), Start.Mode.CURRENT);
      for (int version : List.of(2, 3)) {
        List<Cost> costs = new ArrayList<>();
        for (int size : sizes) {
          String name = "t" + costs.size();
          CompletableFuture<Long> arrival =
              bed.point(name, WideTable.location(name(size), version));
          costs.add(
              Cost.of(
                  () -> {
                    Bed.wake(feed, name);
                    return arrival.get();
                  }));
          long changed = version == 2 ? 0 : size / CHANGED_EVERY;
          Counts counts = bed.lastCounts();
          assertThat(
                  List.of(counts.added().files(), counts.removed().files(), counts.updatedFiles()))
              .containsExactly(version == 2 ? size : changed, changed, changed);
        }
        Benchmarks.print(
            "%s, -Xmx%s", version == 2 ? "An append" : "A rewrite of every manifest", heap);
        costs.get(1).print("1,000,000 files");
        costs.get(2).printBeside("10,000,000 files", costs.get(1));
      }
    }
  }

  private static List<ManifestFile> manifests(
      Table table, int files, ObjIntConsumer<ManifestWriter<DataFile>> entry) {
    return IntStream.range(0, files / MANIFEST_FILES)
        .parallel()
        .mapToObj(
            part -> {
              ManifestWriter<DataFile> writer = WideTable.newManifest(table);
              try (writer) {
                IntStream.range(part * MANIFEST_FILES, (part + 1) * MANIFEST_FILES)
                    .forEach(number -> entry.accept(writer, number));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
              return writer.toManifestFile();
            })
        .toList();
  }

  private static DataFile file(Table table, int number) {
    return WideTable.describe(table, number, new Random(number))
        .withRecordCount(1000)
        .withFileSizeInBytes(100_000)
        .build();
  }

  private static String name(int size) {
    return "plain-files-" + size;
  }
}
