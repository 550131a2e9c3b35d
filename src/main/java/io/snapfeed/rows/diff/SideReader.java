package io.snapfeed.rows.diff;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.iceberg.data.DeleteIndex;
import io.snapfeed.iceberg.data.RowSelection;
import io.snapfeed.value.RowField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows of one side, and finds those that its deletes hide. Safe for use by many threads.
 */
final class SideReader {
  private final Side side;
  private final TableSide table;
  private final DataReader reader;
  private final DeleteIndex deletes;
  private final DeleteCache cache;
  private final EqualityDeletes equality;

  /** The positions that one delete file hides, by the path of their data file. */
  private record Positions(Map<String, RoaringBitmap> byPath) implements DeleteCache.Weighed {
    @Override
    public long heapBytes() {
      return byPath.entrySet().stream()
          .mapToLong(file -> 200 + file.getKey().length() + file.getValue().getLongSizeInBytes())
          .sum();
    }
  }

  private record PositionsKey(String location, @Nullable Long offset) {}

  SideReader(
      Side side, TableSide table, List<ContentFile> deletes, DeleteCache cache, DataReader reader) {
    this.side = side;
    this.table = table;
    this.reader = reader;
    this.deletes = new DeleteIndex(deletes, table.types());
    this.cache = cache;
    this.equality = new EqualityDeletes(table, reader, cache);
  }

  Side side() {
    return side;
  }

  RowField row() {
    return table.row();
  }

  List<ContentFile> deletesOf(ContentFile data) {
    return deletes.of(data);
  }

  /**
   * The read's rows from a position on. Opening and reading them may fail in ways that {@link
   * Side#reading} must explain.
   */
  DataRows open(FileReads.Read read, int first, RowField type, WorkBudget budget) {
    ContentFile data = read.file();
    RowSelection rows =
        read.positions() != null
            ? RowSelection.only(read.positions())
            : RowSelection.allBut(hidden(data, deletesOf(data), null, budget));
    return read.isKept()
        ? reader.openCached(data, type, rows.from(first), budget.bufferBytes())
        : reader.open(data, type, rows.from(first), budget.bufferBytes());
  }

  /** Where each field of the file's rows comes from. */
  List<String> sourcesOf(ContentFile data, WorkBudget budget) {
    try (DataRows rows =
        side.reading(
            () -> reader.open(data, table.row(), RowSelection.ALL, budget.bufferBytes()))) {
      return rows.sources();
    }
  }

  /** Returns the file. */
  ContentFile requireReadable(ContentFile file) {
    return side.reading(
        () -> {
          reader.requireReadable(file);
          return file;
        });
  }

  /**
   * The positions of a data file that these delete files hide.
   *
   * @param among if not null, the result may leave out all other positions
   */
  RoaringBitmap hidden(
      ContentFile data, List<ContentFile> by, @Nullable RoaringBitmap among, WorkBudget budget) {
    return side.reading(
        () -> {
          RoaringBitmap hidden = new RoaringBitmap();
          List<ContentFile> byEquality = new ArrayList<>();
          for (ContentFile file : by) {
            if (file.content() == Content.EQUALITY_DELETES) {
              byEquality.add(file);
            } else {
              hidden.or(positions(file, budget).getOrDefault(data.path(), new RoaringBitmap()));
            }
          }
          equality.addMatches(data, byEquality, among, budget, hidden);
          return hidden;
        });
  }

  private Map<String, RoaringBitmap> positions(ContentFile file, WorkBudget budget) {
    PositionsKey key = new PositionsKey(table.files().resolve(file.path()), file.contentOffset());
    return cache
        .get(
            key, Positions.class, () -> new Positions(reader.positions(file, budget.bufferBytes())))
        .byPath();
  }
}
