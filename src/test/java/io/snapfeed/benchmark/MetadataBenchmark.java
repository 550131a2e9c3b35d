package io.snapfeed.benchmark;

import io.snapfeed.history.Start;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.service.MemoryBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Parsing a very long history, and following tables that have one through a JDBC catalog. */
final class MetadataBenchmark implements Benchmarks.Benchmark {
  private static final Path FILE = Path.of(LongHistory.location(1));

  @Override
  public void prepare() throws IOException {
    LongHistory.write();
  }

  @Override
  public List<String> heaps() {
    return List.of("256m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (MetadataPeer peer = new MetadataPeer()) {
      new Race()
          .preparedBy(peer::collectGarbage)
          .add(
              "snapfeed, in a heap of " + heap,
              () ->
                  new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool())
                      .read(Files.newInputStream(FILE), FILE.toString())
                      .snapshots()
                      .size())
          .add(
              "TableMetadataParser, in a heap of " + MetadataPeer.HEAP,
              () -> peer.countSnapshots(FILE.toString()))
          .run("A metadata file of " + Files.size(FILE) / 1_000_000 + " MB", 2, 9);
    }
    follow();
  }

  private static void follow() throws Exception {
    try (Bed bed = new Bed()) {
      List<String> tables = List.of("a", "b", "c", "d");
      List<CompletableFuture<Long>> baselines =
          tables.stream().map(table -> bed.point(table, LongHistory.location(1))).toList();
      bed.start(Duration.ofMillis(200), Start.Mode.CURRENT);
      baselines.forEach(CompletableFuture::join);
      arrive(bed, "A commit, through to a consumer", 2, tables.subList(0, 1));
      arrive(bed, "Catching up three commits", LongHistory.COMMITS, tables.subList(0, 1));
      arrive(bed, "A commit to each of three tables at once", 2, tables.subList(1, 4));
    }
  }

  private static void arrive(Bed bed, String title, int commit, List<String> tables) {
    long start = System.nanoTime();
    tables.stream()
        .map(table -> bed.point(table, LongHistory.location(commit)))
        .toList()
        .forEach(CompletableFuture::join);
    Benchmarks.print("  %-44s %,8.0f ms", title, (System.nanoTime() - start) / 1e6);
  }
}
