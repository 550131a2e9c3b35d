package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.storage.LocalFileIO;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Reading many small commits that were missed, when every storage request takes 30 ms. */
final class CatchUpBenchmark implements Benchmarks.Benchmark {
  private static final int COMMITS = Integer.getInteger("benchmark.commits", 2000);
  private static final String TABLE = "commits-" + COMMITS;

  @Override
  public void prepare() throws IOException {
    WideTable.once(
        TABLE,
        table ->
            IntStream.range(0, COMMITS)
                .forEach(i -> table.newAppend().appendFile(WideTable.file(table, i)).commit()));
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed()) {
      List.of("t", "fresh", "tenth")
          .forEach(name -> bed.create(name, WideTable.location(TABLE, 1)));
      Feed feed = bed.start(Duration.ofHours(1), Start.Mode.EARLIEST);
      bed.requestDelayMs = 30;
      // In a process that has just started, the JIT compilers take a third of the machine.
      catchUp(bed, feed, "fresh", COMMITS);
      catchUp(bed, feed, "tenth", COMMITS / 10);
      Digest theirs = new Digest();
      new Race()
          .add("snapfeed, through to a consumer", () -> catchUp(bed, feed, "t", COMMITS))
          .add(
              "Iceberg's library, version by version",
              () -> {
                IntStream.rangeClosed(2, COMMITS + 1)
                    .forEach(
                        version ->
                            Peer.changes(
                                WideTable.location(TABLE, version), new Remote(bed), null, theirs));
                Benchmarks.print("The library made %,d requests", bed.requests.sumThenReset());
                return theirs.result();
              })
          .run("Catching up on " + COMMITS + " commits", 0, 1);
      assertThat(bed.digestOf("lake.db.t")).isEqualTo(theirs.result());
    }
  }

  private static Void catchUp(Bed bed, Feed feed, String name, int commits) {
    long start = System.nanoTime();
    CompletableFuture<Long> arrival = bed.point(name, WideTable.location(TABLE, commits + 1));
    Bed.wake(feed, name);
    double millis = (arrival.join() - start) / 1e6;
    long bytes =
        IntStream.rangeClosed(2, commits + 1)
            .mapToLong(version -> new File(WideTable.location(TABLE, version)).length())
            .sum();
    Benchmarks.print(
        "%s: %,d commits, %,d MB of metadata files, %,d requests, %,.0f ms",
        name, commits, bytes / 1_000_000, bed.requests.sumThenReset(), millis);
    return null;
  }

  private static final class Remote implements FileIO {
    private final transient Bed bed;

    Remote(Bed bed) {
      this.bed = bed;
    }

    @Override
    public InputFile newInputFile(String location) {
      bed.request();
      return new LocalFileIO().newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }
  }
}
