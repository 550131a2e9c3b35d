package io.snapfeed.restore;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.data.DataResources;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.data.DeleteIndex;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.iceberg.write.PositionWriter.Positions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads what a position delete file or a vector hides. Safe for use by many threads.
 *
 * @param newPath of the data file with that index
 */
record PositionReader(
    KeptFiles kept, IntFunction<String> newPath, TableTypes types, DecoderMemory memory) {
  private static final int BUFFER_BYTES = 1 << 20;

  /**
   * The entry of a file that stays where it is, naming its data file if it has only one. Writers
   * often say that by the bounds of its paths alone, which the log lacks, and readers would then
   * open it for every file of its partition.
   */
  ContentFile narrowed(int index) {
    ContentFile file = kept.found().found(index);
    if (file.referencedDataFile() != null) {
      return file;
    }
    Positions positions = read(index);
    return positions.isOfOneFile()
        ? file.withReferencedDataFile(positions.byPath().keySet().iterator().next())
        : file;
  }

  /** Positions of data files that the new table lacks are left out. */
  Positions read(int index) {
    ContentFile file = kept.found().found(index);
    String only = file.referencedDataFile();
    Map<String, RoaringBitmap> byNewPath = new HashMap<>();
    List<DeleteIndex.Scope> partitions = new ArrayList<>();
    for (Map.Entry<String, RoaringBitmap> hidden : stored(index, file).entrySet()) {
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

  private Map<String, RoaringBitmap> stored(int index, ContentFile file) {
    TableFiles files = TableFiles.asWritten(kept.found().storageOf(index), file.path());
    return new DataReader(files, types, DataResources.plain(memory)).positions(file, BUFFER_BYTES);
  }
}
