package io.snapfeed.restore;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.TableDescription;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.manifest.TableTypes;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Brings the kept files to where the new table will read them. */
record FilePlacer(
    KeptFiles kept,
    boolean copyFiles,
    Destination destination,
    FileWorkers workers,
    DecoderMemory memory) {

  /** Hands over each file's entry, with its path in the new table. */
  void place(TableDescription table, Consumer<ContentFile> sink) {
    FoundFiles found = kept.found();
    if (copyFiles) {
      // The entries of a repeated file come one after the other, and need one copy.
      int[] files =
          unchanged().filter(i -> !found.hasPathOfPrevious(i) || !kept.has(i - 1)).toArray();
      workers.forEach("Copied", files, new FileCopier(found, destination)::copy, (copy, i) -> {});
    }
    unchanged().forEach(i -> sink.accept(found.logged(i).withPath(pathOf(i))));
    PositionReader reader = new PositionReader(kept, this::pathOf, new TableTypes(table), memory);
    if (copyFiles || kept.data().anyMatch(found::hasMoved)) {
      new DeleteRewriter(kept, reader, destination).rewrite(workers, sink);
    } else {
      int[] deletes = kept.deletes(Content.POSITION_DELETES).toArray();
      workers.forEach(
          "Read the deletes of", deletes, reader::narrowed, (file, i) -> sink.accept(file));
    }
  }

  /** The files that hold no paths. */
  private IntStream unchanged() {
    return IntStream.concat(kept.data(), kept.deletes(Content.EQUALITY_DELETES));
  }

  private String pathOf(int index) {
    return copyFiles
        ? destination.copyOf(kept.found().logged(index).path())
        : kept.found().found(index).path();
  }
}
