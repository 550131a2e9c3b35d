package io.snapfeed.restore;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.data.DeleteIndex;
import io.snapfeed.iceberg.data.UndecodableFileException;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.iceberg.write.PositionWriter;
import io.snapfeed.iceberg.write.PositionWriter.Positions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes position deletes and vectors anew for data files whose paths change. They name their data
 * files by path, so the old ones would hide nothing.
 *
 * @param newPath of the data file with that index
 */
record DeleteRewriter(
    KeptFiles kept,
    IntFunction<String> newPath,
    Destination destination,
    TableTypes types,
    DecoderMemory memory) {
  private static final int BUFFER_BYTES = 1 << 20;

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
            .mapToObj(this::moved)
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

  /** Positions of data files that the new table lacks are left out. */
  private Positions moved(int index) {
    ContentFile file = kept.found().found(index);
    String only = file.referencedDataFile();
    Map<String, RoaringBitmap> byNewPath = new HashMap<>();
    List<DeleteIndex.Scope> partitions = new ArrayList<>();
    for (Map.Entry<String, RoaringBitmap> hidden : read(index, file).entrySet()) {
      OptionalInt data = kept.dataAt(hidden.getKey());
      if (data.isPresent()
          && !hidden.getValue().isEmpty()
          && (only == null || only.equals(hidden.getKey()))) {
        byNewPath.put(newPath.apply(data.getAsInt()), hidden.getValue());
        partitions.add(DeleteIndex.Scope.of(kept.found().logged(data.getAsInt())));
      }
    }
    // An entry that names its data file applies to it even in another partition.
    return new Positions(
        file, byNewPath, only != null || partitions.equals(List.of(DeleteIndex.Scope.of(file))));
  }

  private Map<String, RoaringBitmap> read(int index, ContentFile file) {
    TableFiles files = TableFiles.asWritten(kept.found().storageOf(index), file.path());
    try {
      return new DataReader(files, types, memory, bytes -> {}).positions(file, BUFFER_BYTES);
    } catch (UndecodableFileException e) {
      throw Restorer.unreadable(e);
    }
  }
}
