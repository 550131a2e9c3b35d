package io.snapfeed.iceberg.data;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of one open file, as values of the type that was asked for. For one thread at a time.
 */
public final class DataRows implements AutoCloseable {
  /** Positions are kept in bitmaps of 32 bits. */
  private static final long MAX_ROWS = Integer.MAX_VALUE;

  private final FileColumns columns;
  private final DecodeFailures failures;
  private final ValueEncoders.Bound[] fields;
  private final List<String> sources;
  private final @Nullable Long firstRowId;
  private final boolean endsWithRowId;
  private final RowWriter out = new RowWriter();

  DataRows(
      FileColumns columns,
      RowField type,
      ContentFile file,
      Map<Integer, @Nullable String> identityValues,
      DecodeFailures failures) {
    this.columns = columns;
    this.failures = failures;
    this.firstRowId = file.firstRowId();
    this.endsWithRowId = type.children().contains(DataReader.ROW_ID);
    ValueEncoders encoders =
        new ValueEncoders(failures.location(), identityValues, columns.hasOwnIds());
    this.fields = encoders.bind(type, columns.columns(), "");
    this.sources = encoders.sources();
  }

  /** Adds a position that a delete names. One that no readable file has is left out. */
  public static void addPosition(RoaringBitmap positions, long position) {
    if (position >= 0 && position < MAX_ROWS) {
      positions.add((int) position);
    }
  }

  /** The row at a later position than the last, counted from 0. Null if the file ends before it. */
  public byte @Nullable [] rowAt(int position) {
    try {
      if (!columns.advanceTo(position)) {
        return null;
      } else if (position == MAX_ROWS) {
        throw DecodeFailures.corrupt(
            failures.location(), "it has more than the limit of " + MAX_ROWS + " rows");
      }
      out.beginStruct();
      for (int i = 0; i < fields.length; i++) {
        ValueEncoders.Bound field = fields[i];
        Object value = field.isInFile() ? columns.value(field.index()) : null;
        boolean isRowId = endsWithRowId && i == fields.length - 1;
        if (isRowId) {
          out.writeLong(rowId(value, position));
        } else {
          field.encoder().write(value, out);
        }
      }
      return out.take();
    } catch (IOException | RuntimeException e) {
      throw failures.explain(e);
    }
  }

  /** Hands over every row. */
  public void forEach(Consumer<byte[]> sink) {
    int position = 0;
    for (byte[] row = rowAt(position); row != null; row = rowAt(++position)) {
      sink.accept(row);
    }
  }

  /**
   * Where the values of each field come from. A file gives the same rows for two types of one shape
   * if these are equal.
   */
  public List<String> sources() {
    return sources;
  }

  /** Refuses a delete file that lacks a column, which would otherwise be read as null. */
  public DataRows requireAllColumns() {
    if (!Stream.of(fields).allMatch(ValueEncoders.Bound::isInFile)) {
      close();
      throw DecodeFailures.corrupt(failures.location(), "it lacks a column that it deletes by");
    }
    return this;
  }

  @Override
  public void close() {
    Closeables.closeQuietly(columns);
  }

  /** A row that was carried over has its id in the file; any other inherits one. */
  private long rowId(@Nullable Object written, int position) {
    if (firstRowId == null) {
      return -1;
    }
    return written instanceof Long id && id >= 0 ? id : firstRowId + position;
  }
}
