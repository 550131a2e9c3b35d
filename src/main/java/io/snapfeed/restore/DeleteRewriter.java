package io.snapfeed.restore;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DeleteIndex;
import io.snapfeed.iceberg.write.PositionWriter;
import io.snapfeed.iceberg.write.PositionWriter.Positions;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Writes position deletes and vectors anew for data files whose paths change. They name their data
 * files by path, so the old ones would hide nothing.
 */
record DeleteRewriter(KeptFiles kept, PositionReader reader, Destination destination) {
  /** Each of these holds a Parquet writer's pages. */
  private static final int MAX_THREADS = 8;

  /** Each vector takes a request, so a large Puffin file is shared out. */
  private static final int VECTORS_PER_FILE = 100;

  /** Hands over the entries that replace the kept position deletes and vectors. */
  void rewrite(FileWorkers workers, Consumer<ContentFile> sink) {
    int[] entries = kept.deletes(Content.POSITION_DELETES).toArray();
    int[] starts =
        IntStream.range(0, entries.length)
            .filter(n -> n % VECTORS_PER_FILE == 0 || !areVectors(entries[n - 1], entries[n]))
            .toArray();
    try (FileWorkers few = workers.atMost(MAX_THREADS)) {
      few.forEach(
          "Rewrote the deletes of",
          IntStream.range(0, starts.length).toArray(),
          n ->
              rewrite(
                  Arrays.copyOfRange(
                      entries, starts[n], n + 1 < starts.length ? starts[n + 1] : entries.length)),
          (written, n) -> written.forEach(sink));
    }
  }

  private boolean areVectors(int... indexes) {
    return IntStream.of(indexes).mapToObj(kept.found()::logged).allMatch(DeleteIndex::isVector);
  }

  /** Takes one position delete file, or some vectors. */
  private List<ContentFile> rewrite(int[] indexes) {
    List<Positions> positions =
        IntStream.of(indexes)
            .mapToObj(reader::read)
            .filter(entry -> !entry.byPath().isEmpty())
            .toList();
    PositionWriter writer = new PositionWriter(destination.writer());
    if (positions.isEmpty()) {
      return List.of();
    }
    return areVectors(indexes)
        ? writer.writeVectors(destination.newDeleteFile("puffin"), positions)
        : List.of(writer.writeFile(destination.newDeleteFile("parquet"), positions.get(0)));
  }
}
