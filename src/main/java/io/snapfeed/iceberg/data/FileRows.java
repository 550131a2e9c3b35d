package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes the wanted columns of one open file together, for {@link DataRows}. */
final class FileRows implements AutoCloseable {
  /** Positions are kept in bitmaps of 32 bits. */
  static final long MAX_ROWS = Integer.MAX_VALUE;

  private final DecoderMemory.Share memory;
  private @Nullable FileColumns columns;
  private final DecodeFailures failures;
  private final ValueEncoders.Bound[] fields;
  private final List<String> sources;
  private final @Nullable Long firstRowId;
  private final boolean endsWithRowId;

  /** For each field, what it has at the last position. Null where it is read value by value. */
  private final @Nullable CellRange[] ranges;

  private final @Nullable Cells[] cells;

  /** Where the first of the ranges ends. */
  private long rangesEnd;

  FileRows(
      FileColumns columns,
      DecoderMemory.Share memory,
      RowField type,
      ContentFile file,
      Map<Integer, @Nullable String> identityValues,
      DecodeFailures failures) {
    this.columns = columns;
    this.memory = memory;
    this.failures = failures;
    this.firstRowId = file.firstRowId();
    this.endsWithRowId = type.children().contains(DataReader.ROW_ID);
    ValueEncoders encoders = new ValueEncoders(failures.location(), identityValues, columns);
    this.fields = encoders.bind(type, columns.columns(), "");
    this.sources = encoders.sources();
    this.ranges = new CellRange[fields.length];
    this.cells = new Cells[fields.length];
  }

  /** False, with nothing written, if the file ends before it. */
  boolean writeRow(int position, RowWriter row) {
    try {
      if (!advanceTo(position)) {
        return false;
      }
      row.beginStruct();
      for (int i = 0; i < cells.length; i++) {
        Cells field = cells[i];
        (field != null ? field : open(i)).write(position, row);
      }
      return true;
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw failures.explain(e);
    }
  }

  /**
   * The rows from a position on that any thread can decode. Null if the file ends before it, or a
   * field must be read in turn. That row may still be read here.
   */
  @Nullable RowRange rangeAt(int position) {
    try {
      // Only Parquet says ahead where its rows end.
      return advanceTo(position)
              && rangesEnd < Long.MAX_VALUE
              && Stream.of(ranges).allMatch(Objects::nonNull)
          ? new RowRange(List.of(ranges), Math.min(rangesEnd, MAX_ROWS), failures)
          : null;
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw failures.explain(e);
    }
  }

  /** Whether the file goes on to this position. After it no earlier row can be read. */
  boolean has(int position) {
    try {
      return requireNonNull(columns).advanceTo(position);
    } catch (IOException | RuntimeException e) {
      throw failures.explain(e);
    }
  }

  /** What its pages and dictionaries take on the heap. */
  long heldBytes() {
    return memory.heldBytes();
  }

  List<String> sources() {
    return sources;
  }

  void requireAllColumns() {
    if (!Stream.of(fields).allMatch(ValueEncoders.Bound::isInFile)) {
      close();
      throw DecodeFailures.corrupt(failures.location(), "it lacks a column that it deletes by");
    }
  }

  /** It lets go of the decoders, since this may be kept while the file is read in passes. */
  @Override
  public void close() {
    if (columns != null) {
      Closeables.closeQuietly(columns);
      columns = null;
      Arrays.fill(ranges, null);
      Arrays.fill(cells, null);
      memory.close();
    }
  }

  private boolean advanceTo(int position) throws IOException {
    FileColumns open = requireNonNull(columns);
    if (!open.advanceTo(position)) {
      return false;
    } else if (position == MAX_ROWS) {
      throw DecodeFailures.corrupt(
          failures.location(), "it has more than the limit of " + MAX_ROWS + " rows");
    } else if (position >= rangesEnd) {
      rangesEnd = open.rangeEnd();
      for (int i = 0; i < ranges.length; i++) {
        CellRange range = ranges[i];
        if (range == null || range.end() <= position) {
          range = rangeOf(i, open);
          ranges[i] = range;
          cells[i] = null;
        }
        rangesEnd = Math.min(rangesEnd, range == null ? rangesEnd : range.end());
      }
    }
    return true;
  }

  private @Nullable CellRange rangeOf(int index, FileColumns open) throws IOException {
    ValueEncoders.Bound field = fields[index];
    if (isRowId(index) && firstRowId == null) {
      return CellRange.endless((position, row) -> row.writeLong(-1));
    }
    CellRange range =
        field.isInFile()
            ? open.range(field.index())
            : CellRange.endless((position, row) -> field.encoder().write(null, row));
    return range != null && isRowId(index) ? new RowIds(range, requireNonNull(firstRowId)) : range;
  }

  private Cells open(int index) {
    CellRange range = ranges[index];
    Cells opened = range != null ? range.open() : byValue(index);
    cells[index] = opened;
    return opened;
  }

  private Cells byValue(int index) {
    ValueEncoders.Bound field = fields[index];
    FileColumns open = requireNonNull(columns);
    Cells stored = (position, row) -> field.encoder().write(open.value(field.index()), row);
    return isRowId(index) ? RowIds.inheriting(stored, requireNonNull(firstRowId)) : stored;
  }

  private boolean isRowId(int index) {
    return endsWithRowId && index == fields.length - 1;
  }
}
